//! What shops and people write for yes and no, in the main European languages.

use std::{collections::HashMap, sync::LazyLock};

use unicode_normalization::UnicodeNormalization;

use super::values::trim_number;

type BoolWords = LazyLock<HashMap<String, bool>>;

const YES: &str = "1|true|yes|y|x|on|ja|j|wahr|oui|o|vrai|sí|s|verdadero|vero|waar|sim|verdadeiro|\
    tak|prawda|ano|sant|sand|kyllä|igen|да";
const NO: &str = "0|false|no|n|off|nein|falsch|non|faux|falso|nee|onwaar|não|nie|fałsz|ne|nej|nei|\
    falskt|falsk|ei|nem|нет";

pub static FLAGS: BoolWords = LazyLock::new(|| bool_words("", ""));

pub static PUBLISHED: BoolWords = LazyLock::new(|| {
    bool_words(
        "active|published|publish|enabled|visible|live|online|both|catalog|catalog, search|\
         aktiv|aktiviert|veröffentlicht|sichtbar|actif|activé|publié|en ligne|\
         activo|activado|habilitado|publicado|attivo|abilitato|pubblicato|visibile|\
         actief|ingeschakeld|gepubliceerd|zichtbaar|ativo|visível|aktywny|opublikowany",
        "draft|archived|unlisted|unpublished|inactive|disabled|private|pending|hidden|offline|suspended|unavailable|trash|\
         search|none|not visible individually|inaktiv|deaktiviert|entwurf|archiviert|versteckt|\
         unsichtbar|inactif|désactivé|brouillon|archivé|masqué|hors ligne|inactivo|desactivado|\
         deshabilitado|borrador|archivado|oculto|inattivo|non attivo|disattivato|disabilitato|\
         bozza|nascosto|inactief|uitgeschakeld|concept|verborgen|inativo|rascunho|nieaktywny|szkic",
    )
});

static IN_STOCK: BoolWords = LazyLock::new(|| {
    bool_words(
        "in stock|available|limited availability|preorder|backorder|on backorder|build to order|\
         unlimited|low stock|limited stock|lieferbar|versandfertig|lagernd|vorbestellbar|vorbestellung|\
         auf lager|vorrätig|verfügbar|en stock|disponible|disponibile|\
         op voorraad|beschikbaar|leverbaar|em estoque|disponível|dostępny|i lager|på lager",
        "out of stock|sold out|unavailable|not available|discontinued|ausverkauft|vergriffen|\
         nicht lieferbar|nicht auf lager|nicht vorrätig|nicht verfügbar|épuisé|rupture|en rupture|\
         rupture de stock|en rupture de stock|indisponible|agotado|sin stock|no disponible|esaurito|\
         non disponibile|uitverkocht|niet op voorraad|esgotado|indisponível|niedostępny|brak",
    )
});

/// Words that say nothing of whether a product can be bought, as in "sofort lieferbar".
const STOCK_FILLERS: &str = "now|immediately|currently|temporarily|still|item|is|sofort|ab|noch|mehr|derzeit|\
    zurzeit|zur|zeit|momentan|aktuell|vorübergehend|leider|artikel|ist|immédiatement|actuellement|\
    temporairement|inmediatamente|actualmente|temporalmente|subito|momentaneamente|direct|tijdelijk";

/// Reads a phrase by its first clause, so that "sofort lieferbar, 1-3 Tage" is in stock.
pub fn in_stock(text: &str) -> Option<bool> {
    parse_bool(text, &IN_STOCK).or_else(|| {
        let term = text.rsplit_once("schema.org/").map_or(text, |(_, term)| term);
        let clause = term.split([',', ';', '(']).next()?.to_lowercase();
        // "Nicht sofort lieferbar" may still be ordered.
        let clause = clause.replace("nicht sofort", "später");
        let words = clause.split_whitespace().filter(|word| !is_one_of(word, STOCK_FILLERS));
        parse_bool(&words.collect::<String>(), &IN_STOCK)
    })
}

pub static BACKORDERS: BoolWords = LazyLock::new(|| bool_words("continue", "deny"));

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Visibility {
    Listed,
    Unlisted,
    /// The product is shown only as a variant or a part of another.
    VariantOnly,
}

/// Word stems, since language packs differ in wording. The first that a value contains wins.
const VISIBILITIES: [(Visibility, &str); 4] = [
    (
        Visibility::VariantOnly,
        "individ|indywid|einzeln|singolar|afzonderlijk|pojedyn|enskil|separa",
    ),
    (Visibility::Unlisted, "hidden|none|invisib|notvisib|novisib|nonvisib|unsichtbar"),
    (Visibility::Listed, "catalog|katalog|both|visible"),
    (Visibility::Unlisted, "search|such|cherch|busc|busq|cerca|zoek|pesquis|szuk|sok|søg|søk"),
];

pub fn visibility(text: &str) -> Option<Visibility> {
    let word = normalize(trim_number(text));
    let stems = match word.as_str() {
        // Magento may export its numeric codes.
        "1" => return Some(Visibility::VariantOnly),
        "2" | "4" => return Some(Visibility::Listed),
        "3" => return Some(Visibility::Unlisted),
        _ => VISIBILITIES.iter(),
    };
    let mut found = stems.filter(|(_, stems)| stems.split('|').any(|stem| word.contains(stem)));
    found.next().map(|(visibility, _)| *visibility)
}

/// Whether a `Kind` cell calls its row a variant.
pub fn is_variant(kind: &str) -> bool {
    kind.contains("variation") || is_one_of(kind, "variation|variant|sku")
}

pub fn is_one_of(text: &str, words: &str) -> bool {
    words.split('|').any(|word| word.eq_ignore_ascii_case(trim_number(text)))
}

pub fn parse_bool(text: &str, table: &BoolWords) -> Option<bool> {
    table.get(&normalize(trim_number(text))).copied()
}

fn bool_words(also_yes: &str, also_no: &str) -> HashMap<String, bool> {
    let lists = [(YES, true), (also_yes, true), (NO, false), (also_no, false)];
    let words = lists.into_iter().flat_map(|(words, value)| {
        words.split_terminator('|').map(move |word| (normalize(word), value))
    });
    words.collect()
}

/// Keeps only letters and digits, in lower case and unaccented, so `In stock?` equals `IN_STOCK`.
pub fn normalize(text: &str) -> String {
    text.nfkd().filter(|c| c.is_alphanumeric()).take(200).flat_map(char::to_lowercase).collect()
}
