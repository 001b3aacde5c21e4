//! PrestaShop's import template, which export modules fill, and its own export of the product list.

use super::{CellPattern::*, ColumnSpec, Field::*, Format, ListSyntax, plain::PLATFORM};

const CATEGORIES: &str = "categories (x,y,z...)|kategorien (x,y,z...)|categorías (x,y,z...)|\
    categorie (x,y,z...)|categorieën (x,y,z...)|kategorie (x,y,z...)";
const NAME: &str = "name|nom|nombre|nome|naam|nazwa";
const REFERENCE: &str =
    "reference|artikel-nr.|artikelnummer|referenz|referencia|riferimento|referentie|indeks";
const QUANTITY: &str = "quantity|quantité|menge|anzahl|cantidad|quantità|aantal|quantidade|ilość";

pub const TEMPLATE: Format = Format {
    name: "PrestaShop",
    signature: &[CATEGORIES],
    columns: &[
        (Id, "product id|id"),
        (Id, REFERENCE),
        (Sku, REFERENCE),
        (Name, NAME),
        (Category, CATEGORIES),
        (
            Price,
            "price tax included|price tax excluded|price tax excluded or price tax included|\
             prix ttc|prix ht|preis inkl. mwst.|preis zzgl. mwst.|bruttopreis|nettopreis|\
             precio impuestos incluidos|precio impuestos excluidos|precio con iva|precio sin iva|\
             prezzo tasse incluse|prezzo tasse escluse|prezzo iva inclusa|prezzo iva esclusa|\
             prijs incl. btw|prijs excl. btw",
        ),
        (AmountOff, "discount amount|montant de la remise"),
        (PercentOff, "discount percent|pourcentage de réduction"),
        (SaleStart, "discount from (yyyy-mm-dd)|réduction de (aaaa-mm-jj)"),
        (SaleEnd, "discount to (yyyy-mm-dd)|réduction à (aaaa-mm-jj)"),
        (Stock, QUANTITY),
        (Image, "image urls (x,y,z...)|url des images (x,y,z, etc.)|bild-urls (x,y,z...)"),
        (
            Published,
            "active (0/1)|actif (0/1)|aktiv (0/1)|activo (0/1)|attivo (0/1)|actief (0/1)|\
             ativo (0/1)|aktywny (0 lub 1)",
        ),
        (Visibility, "visibility|visibilité|sichtbarkeit|visibilidad|visibilità|zichtbaarheid"),
        (Brand, "brand|manufacturer|marque|fabricant|marke|hersteller|marca|fabricante|merk"),
        (Tags, "tags (x,y,z...)|mots-clés (x,y,z...)|etiquetas (x,y,z...)|tag (x,y,z...)"),
        (LaunchedAt, "product creation date|date d'ajout du produit"),
    ],
    categories: ListSyntax::Between(","),
    images: ListSyntax::Between(","),
    ..PLATFORM
};

/// Its "Status" is 1 for a product that is sold out, and says nothing of whether it is active.
pub const LIST: Format = Format {
    name: "PrestaShop product list",
    signature: &["product id", "price (tax excl.)"],
    columns: &[
        (Price, "price (tax incl.)|price (tax excl.)"),
        (Sku, REFERENCE),
        (Position, ""),
        (Published, ""),
    ],
    ..PLATFORM
};

/// Only the first header is never translated.
pub const TRANSLATED_LIST: Format = Format {
    signature: &["product id"],
    unless: "price|sku|stock|title|product name",
    sequence: &[
        ColumnSpec::read(Id, Any, 1).required(),
        ColumnSpec::read(Image, Link, 1).required_next(),
        ColumnSpec::read(Name, Any, 1).required_next(),
        ColumnSpec::read(Sku, Any, 1).required_next(),
        ColumnSpec::read(Category, Any, 1).required_next(),
        ColumnSpec::skip(Amount, 1).required_next(),
        ColumnSpec::read(Price, Amount, 1).required_next(),
        ColumnSpec::read(Stock, Integer, 1).required_next(),
        ColumnSpec::skip(SoldOut, 1),
    ],
    columns: &[(Id, "product id"), (Position, ""), (Published, "")],
    ..LIST
};

/// The list up to PrestaShop 1.6, where "Status" does mean whether a product is active.
pub const OLD_LIST: Format = Format {
    signature: &["id", REFERENCE, "base price|prix de base|grundpreis|precio base|prezzo base"],
    columns: &[
        (Name, NAME),
        (Sku, REFERENCE),
        (Category, "category|catégorie|kategorie|categoría"),
        (Price, "final price|prix final|endpreis|precio final|prezzo finale"),
        (Stock, QUANTITY),
        (Published, "status|état|estado|stato"),
        (Position, ""),
    ],
    ..LIST
};
