//! The words by which a header looks like a field's, in many platforms and languages. They lead to
//! questions and suggestions only; nothing is read because of them.
//!
//! A `|` separates terms. A term matches whole words anywhere in a header, unless `*` lets a word go
//! on, or `=` asks for the whole header.

use crate::files::{Field, words::normalize};

pub struct Lookalike {
    /// Lists of terms, the likeliest first.
    pub tiers: &'static [&'static str],
    pub unless: &'static str,
}

/// Headers that are about something else, whatever other words they have.
pub const UNRELATED: &str =
    "read only|meta|metafield|metafields|seo|date|published at|from|until|shipping|versand*";

const NOT_THE_PRICE: &str = "cost|costs|supply|supplier|purchase|buy|buying|wholesale|trade|standard price|\
    einkauf*|ek|grundpreis*|achat|compra|costo|coste|custo|acquisto|inkoop*|min|max|map|competitor|\
    per|type|id|show|hide|rule|group|tier|margin|change|percent|rate";
const SALE_PRICES: &str = "sale price|special price|promo* price|price promo*|offer price|discount* price|\
    reduced price|angebot*|aktionspreis|sonderpreis|promocional|precio * oferta|precio oferta|=oferta|rebajado|\
    prix promo*|prix soldé|prezzo scontato|actieprijs|aanbieding*|cena promocyjna";
const FORMER_PRICES: &str = "compare*|was price|old price|original price|msrp|rrp|uvp|streichpreis|prix barré|precio anterior";

pub fn of(field: Field) -> Lookalike {
    let (tiers, unless): (&[_], _) = match field {
        Field::Id => (
            &[
                "sku|default code|internal reference|référence interne|artikelnummer|artikel nr|art nr|\
                 product number|item number|item no|product code|item code|=reference|=referencia|=código|\
                 =codice|=artikel|=model|артикул|*품번*|*商品コード*|*商品编码*",
                "=handle|=slug|=token|url key|identificador*|=code",
            ],
            "parent|supplier|composite",
        ),
        Field::Name => (
            &[
                "=name|product name|item name|display name|post title|product title|artikelname|produktname|\
                 *bezeichnung|=titel|=nom|nom du produit|=titre|désignation|=nombre|nombre del producto|=título|\
                 =nome|nome do produto|=titolo|=naam|productnaam|=nazwa|=namn|=navn|название|наименование|\
                 *상품명*|*商品名*",
                "name|title",
            ],
            "brand|option|variant|variation|category|attribute|supplier|vendor|file|image|composite|manufacturer",
        ),
        Field::Category => (
            &[
                "categor*|kategori*|categ|product cat|collections|*warengruppe*|=gruppe|produkttyp|категория|*분류*|*카테고리*|*分类*|*カテゴリ*",
                "product type|department",
            ],
            "id|ids|tax|google|reporting|url",
        ),
        Field::SalePrice => (&[SALE_PRICES], NOT_THE_PRICE),
        Field::CompareAtPrice => (&[FORMER_PRICES], NOT_THE_PRICE),
        Field::Price => (
            &[
                "retail price|sales price|selling price|regular price|verkaufspreis*|vk|*brutto*preis*|preis brutto|\
                 price gross|prix de vente|prix ttc|precio de venta|pvp|preço de venda",
                "price|*preis|prix|precio|preço|prezzo|*prijs|cena|pris|hinta|fiyat*|цена|*가격*|*판매가*|*价格*|*価格*",
            ],
            NOT_THE_PRICE,
        ),
        Field::Stock => (
            &[
                "in stock|stock status|availability|verfügbarkeit|lieferbar*|disponibilité|disponibilidad*|disponibilità",
                "on hand|qty available|current quantity|stock quantity|available quantity",
                "stock|inventory|quantity|qty|=available|*bestand|=menge|quantité|qté|cantidad|existencias|inventario|\
                 estoque|quantidade|quantità|giacenza|*voorraad|ilość|остаток|количество|*재고*|*库存*|*在庫*",
                "is available",
            ],
            "track*|manage*|policy|min|minimum|max|maximum|mindest*|melde*|low|alert|notify|threshold|reorder|\
             restock|order|ordered|sold|incoming|committed|value|cost|code|id|number|location|unit|pack|config|\
             decimal|increments|out of|discount|days|weeks|cover|turn*",
        ),
        Field::Published => (
            &["publish*|visib*|active|=enabled|is enabled|online|is available|available for sale|\
               post status|product status|item status|web status|=status|\
               =state|=estado|=stato|=live|show in store|show on website|sichtbar*|aktiv|veröffentlicht|publié|\
               en ligne|actif|mostrar en tienda|exibir na loja|publicado|activo|ativo|pubblicato|zichtbaar|\
               *진열*|*公開*|*上架*|=hidden|=is hidden|=archived|=is archived|=disabled|=is disabled|=inactive|\
               =draft|=is draft|=offline|=unpublished|=deleted|=versteckt|=inaktiv|=archiviert|=masqué|=oculto|\
               =hide|=discontinued|=is discontinued|=ausblenden|=ausgeblendet|=deaktiviert"],
            "only|exclusive|price|stock|inventory|attribute|option|tax|scope|ingredient*|reviews|pos|quantity|alert|discount",
        ),
        Field::Brand => {
            (&["brand|marke|hersteller|marque|marca|merk|manufacturer"], "id|code|number|url")
        }
        Field::Tags => (&["tags|product tag|schlagwörter|étiquettes|etiquetas"], "id|ids"),
        Field::Image => {
            (&["image|images|thumbnail|photo|picture|bild*|imagen|imagem"], "alt|label|position")
        }
        Field::Parent => (&["parent|padre|eltern*|vater*|übergeordnet*"], "categor*"),
        _ => (&[], ""),
    };
    Lookalike { tiers, unless }
}

/// What all variants of a product share.
pub const PRODUCT_KEYS: &str =
    "handle|slug|url key|identificador*|product id|style number|style code";
/// The same, where each variant has a name of its own.
pub const GROUP_IDS: &str = "item group id|artikelgruppe* id|artikelgruppenid";
/// Headers that have a variant's option, if a column with its name goes with them.
pub const OPTION_VALUES: &str =
    "option*|variant*|variation|attribute|propiedad|propriedade|variação";
pub const VARIANT_NAMES: &str = "=variant|=variation|=variante|=option|=options|variant name|variation name|\
    variant title|option value|option values";
/// Products without variants have these too.
pub const SIZES_AND_COLOURS: &str = "=size|=color|=colour|=größe|=grösse|=farbe|=taille|=couleur|=talla|=talle|=tamanho|=cor|=taglia|=colore|=maat|=kleur";
pub const SEVERAL_CATEGORIES: &str =
    "categories|collections|kategorien|warengruppen|categorias|categorieën";

pub const SOLD_OUT: &str = "=sold out|=is sold out|=soldout|=out of stock|=is out of stock|=outofstock|=unavailable|\
    =not available|=ausverkauft|=vergriffen|=nicht lieferbar|=épuisé|=rupture|=rupture de stock|=en rupture|\
    =agotado|=sin stock|=esaurito|=uitverkocht|=esgotado";
const NOT_PUBLISHED: &str = "hidden|hide|archived|disabled|discontinued|inactive|draft|offline|unpublished|deleted|\
    versteckt|ausblenden|ausgeblendet|deaktiviert|inaktiv|archiviert|masqué|oculto";

/// Whether a yes under this header means that a product is not published, or not in stock.
pub fn is_negated(header: &str) -> bool {
    let words = HeaderWords::of(header);
    let negates = |word| word == "is" || HeaderWords::of(word).has(NOT_PUBLISHED);
    words.has(SOLD_OUT) || words.has(NOT_PUBLISHED) && words.0.split_whitespace().all(negates)
}

/// A header's normalized words, each between spaces: `stockOnHand2` is ` stock on hand 2 `.
pub struct HeaderWords(String);

impl HeaderWords {
    pub fn of(header: &str) -> Self {
        let (mut spaced, mut last) = (String::new(), ' ');
        for c in header.chars().take(200) {
            if last.is_lowercase() && c.is_uppercase() || last.is_numeric() != c.is_numeric() {
                spaced.push(' ');
            }
            spaced.push(if c.is_ascii_punctuation() { ' ' } else { c });
            last = c;
        }
        let words = spaced.split_whitespace().map(normalize).filter(|word| !word.is_empty());
        Self(words.fold(" ".into(), |all, word| all + &word + " "))
    }

    pub fn has(&self, terms: &str) -> bool {
        terms.split_terminator('|').any(|term| match term.strip_prefix('=') {
            Some(whole) => self.0 == Self::of(whole).0,
            None => self.has_term(term),
        })
    }

    fn has_term(&self, term: &str) -> bool {
        let (mut rest, last) = (self.0.as_str(), term.matches('*').count());
        term.split('*').enumerate().filter(|(_, part)| !part.is_empty()).all(|(index, part)| {
            let words = Self::of(part).0;
            let words = if index > 0 { words.trim_start() } else { &words };
            let words = if index < last { words.trim_end() } else { words };
            rest.split_once(words).inspect(|(_, after)| rest = after).is_some()
        })
    }
}
