//! WooCommerce's exporter translates its headers, but neither their sequence nor its own values.

use super::{CellPattern::*, ColumnSpec, Field::*, Format, ListSyntax, plain::PLATFORM};

const FLAG: super::CellPattern = OneOf("0|1");
const TYPES: &str = "simple|variable|variation|grouped|external|bundle|composite|subscription";
const API_FIELDS: &str = "price|stock quantity|stock status|catalog visibility|permalink";
const REGULAR_PRICE: &str = "regular price|regulärer preis|tarif régulier|precio normal|\
    prezzo di listino|reguliere prijs|preço normal";
const VISIBILITY: &str = "visibility in catalog|visibility in catalogue|sichtbarkeit im katalog|\
    visibilité dans le catalogue|visibilidad en el catálogo|visibilità nel catalogo|\
    zichtbaarheid in catalogus|visibilidade no catálogo";

pub const ENGLISH: Format = Format {
    name: "WooCommerce",
    signature: &[
        "type",
        "visibility in catalog|visibility in catalogue|is featured?",
        "regular price",
    ],
    columns: &[
        (Id, "sku|artikelnummer|ugs"),
        (ExternalId, "id"),
        (Sku, "sku|artikelnummer|ugs"),
        (Kind, "type|typ|tipo"),
        (Name, "name|nom|nombre|nome|naam"),
        (Published, "published|veröffentlicht|publié|publicado|pubblicato|gepubliceerd"),
        (Visibility, VISIBILITY),
        (SaleStart, "date sale price starts"),
        (SaleEnd, "date sale price ends"),
        (Stock, "in stock?|vorrätig?|en stock ?|¿en inventario?|op voorraad?|em estoque?"),
        (
            SalePrice,
            "sale price|angebotspreis|tarif promo|precio rebajado|prezzo in offerta|actieprijs|\
             preço promocional",
        ),
        (Price, REGULAR_PRICE),
        (Category, "categories|kategorien|categorías|categorie|categorieën"),
        (Tags, "tags|schlagwörter|étiquettes|etiquetas|tag"),
        (Image, "images|bilder|imágenes|immagini|afbeeldingen|imagens"),
        (Parent, "parent|übergeordnetes produkt|superior|genitore|ascendente"),
        (Children, "grouped products"),
        (Brand, "brands|marken|marques|marcas|marchi|merken"),
        // Its "Position" is one number for the whole shop, and 0 for most products.
        (Position, ""),
    ],
    options: &[("attribute # name", "attribute # value(s)")],
    categories: ListSyntax::Between(","),
    images: ListSyntax::Between(","),
    escapes_html: true,
    name_may_be_id: true,
    variants_need_price: true,
    has_open_options: true,
    ..PLATFORM
};

/// These headers are too common to be proof. A dump of WooCommerce's API has them too, but means
/// other things by its cells.
pub const FEW_COLUMNS: Format = Format {
    signature: &["type", "sku", "regular price"],
    unless: API_FIELDS,
    kinds: TYPES,
    ..ENGLISH
};

/// Known headers are matched first, and the column sequence identifies the rest.
pub const TRANSLATED: Format = Format {
    signature: &["id", "type|typ|tipo", REGULAR_PRICE],
    unless: API_FIELDS,
    sequence: &sequence(false),
    ..ENGLISH
};

/// A translated export whose columns were reordered, so only known headers are matched.
pub const REARRANGED: Format =
    Format { signature: &["type|typ|tipo", REGULAR_PRICE, VISIBILITY], ..ENGLISH };

pub const ANY_LANGUAGE: Format =
    Format { signature: &[], unless: API_FIELDS, sequence: &sequence(true), ..ENGLISH };

/// The exporter's columns, any of which a shop may omit. A quantity outweighs a sale price, because
/// reading a quantity as a price would do more harm.
const fn sequence(must_show_visibility: bool) -> [ColumnSpec; 41] {
    let visibility = ColumnSpec::read(Visibility, OneOf("visible|catalog|search|hidden"), 9);
    [
        ColumnSpec::read(ExternalId, Integer, 4),
        ColumnSpec::read(Kind, OneOf(TYPES), 9).required(),
        ColumnSpec::read(Sku, Any, 6),
        ColumnSpec::skip(Integer, 0), // GTIN
        ColumnSpec::read(Name, Words, 9),
        ColumnSpec::read(Published, OneOf("1|0|-1|2"), 9),
        ColumnSpec::skip(FLAG, 1), // featured
        ColumnSpec { is_required: must_show_visibility, ..visibility },
        ColumnSpec::skip(Any, 1), // short description
        ColumnSpec::skip(Any, 1), // description
        ColumnSpec::read(SaleStart, Date, 1),
        ColumnSpec::read(SaleEnd, Date, 1),
        ColumnSpec::skip(OneOf("taxable|shipping|none"), 2),
        ColumnSpec::skip(Any, 0), // tax class
        ColumnSpec::read(Stock, OneOf("1|0|backorder"), 9),
        ColumnSpec::skip(Integer, 5), // quantity
        ColumnSpec::skip(Integer, 0), // low stock amount
        ColumnSpec::skip(OneOf("0|1|notify"), 2),
        ColumnSpec::skip(FLAG, 2), // sold individually
        ColumnSpec::skip(Measure, 9),
        ColumnSpec::skip(Measure, 9),
        ColumnSpec::skip(Measure, 9),
        ColumnSpec::skip(Measure, 9),
        ColumnSpec::skip(FLAG, 2), // reviews
        ColumnSpec::skip(Any, 0),  // purchase note
        ColumnSpec::read(SalePrice, Amount, 1),
        ColumnSpec::read(Price, Amount, 10),
        ColumnSpec::read(Category, OfProducts, 6),
        ColumnSpec::read(Tags, OfProducts, 2),
        ColumnSpec::skip(Any, 0), // shipping class
        ColumnSpec::read(Image, Link, 6),
        ColumnSpec::skip(Integer, 0), // download limit
        ColumnSpec::skip(Integer, 0), // download expiry
        ColumnSpec::read(Parent, OfVariants, 6),
        ColumnSpec::read(Children, OfProducts, 0),
        ColumnSpec::skip(OfProducts, 0), // upsells
        ColumnSpec::skip(OfProducts, 0), // cross-sells
        ColumnSpec::skip(Link, 0),       // external address
        ColumnSpec::skip(OfProducts, 0), // button text
        ColumnSpec::skip(Integer, 5),    // position
        ColumnSpec::skip(Amount, 0),     // cost
    ]
}
