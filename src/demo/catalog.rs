//! A made-up shop of home and outdoor goods, the same on every run.

use rust_decimal::Decimal;
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DemoItem {
    /// A SKU, such as `MUG-004`.
    pub id: String,
    pub name: String,
    pub price: Decimal,
    pub compare_at_price: Option<Decimal>,
    pub brand: &'static str,
    pub tags: Vec<String>,
    /// How many days before the shop opened it was launched.
    pub age: i64,
    /// Empty if the product has only one size.
    pub sizes: Vec<Size>,
    /// Display names: its department first, then "New arrivals" or "Gifts" if it is in those.
    pub categories: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    pub name: &'static str,
    pub sku: String,
    pub price: Decimal,
    pub compare_at_price: Option<Decimal>,
    pub in_stock: bool,
}

/// Every product, in an order that mixes kinds and colours as a shop's shelves would.
pub fn products() -> Vec<DemoItem> {
    let mut products: Vec<DemoItem> = colourways().map(|colourway| colourway.sample()).collect();
    products.sort_by_cached_key(|product| hash_of(&product.id, "shelf"));
    products
}

/// The code of a product's kind, and its colour as red, green and blue.
pub(super) fn appearance(product_id: &str) -> Option<(&'static str, [u8; 3])> {
    let colourway = colourways().find(|colourway| colourway.id() == product_id)?;
    let [_, red, green, blue] = colourway.colour().1.to_be_bytes();
    Some((colourway.kind.0, [red, green, blue]))
}

/// A kind's code (its SKU prefix and its drawing's id), its name and its lowest price.
type ProductKind = (&'static str, &'static str, u32);

struct Department {
    name: &'static str,
    brands: [&'static str; 3],
    kinds: [ProductKind; 5],
}

const DEPARTMENTS: [Department; 8] = [
    Department {
        name: "Kitchen",
        brands: ["Hobb & Ladle", "Ferrow", "Kilnmoor"],
        kinds: [
            ("KET", "Stovetop Kettle", 54),
            ("POT", "Dutch Oven", 119),
            ("MOK", "Moka Pot", 34),
            ("MIL", "Pepper Mill", 26),
            ("JAR", "Storage Jar", 16),
        ],
    },
    Department {
        name: "Tableware",
        brands: ["Kilnmoor", "Oda Vell", "Hobb & Ladle"],
        kinds: [
            ("MUG", "Stoneware Mug", 14),
            ("TEA", "Teapot", 42),
            ("BWL", "Serving Bowl", 28),
            ("JUG", "Pitcher", 32),
            ("PLT", "Dinner Plate", 18),
        ],
    },
    Department {
        name: "Lighting",
        brands: ["Lumewick", "Oda Vell", "Ferrow"],
        kinds: [
            ("LMP", "Table Lamp", 79),
            ("PND", "Pendant Light", 98),
            ("DSK", "Desk Lamp", 64),
            ("FLR", "Floor Lamp", 149),
            ("CND", "Scented Candle", 22),
        ],
    },
    Department {
        name: "Furniture",
        brands: ["Tenon Row", "Aldermere", "Oda Vell"],
        kinds: [
            ("ARM", "Armchair", 449),
            ("SOF", "Loveseat", 789),
            ("CHR", "Dining Chair", 139),
            ("STL", "Stool", 69),
            ("DRW", "Dresser", 389),
        ],
    },
    Department {
        name: "Home decor",
        brands: ["Aldermere", "Kilnmoor", "Weft & Wren"],
        kinds: [
            ("VAS", "Vase", 29),
            ("CSH", "Linen Cushion", 36),
            ("CLK", "Wall Clock", 48),
            ("ART", "Framed Print", 45),
            ("RUG", "Wool Rug", 169),
        ],
    },
    Department {
        name: "Garden",
        brands: ["Mossgate", "Kilnmoor", "Ferrow"],
        kinds: [
            ("PLN", "Planter", 34),
            ("CAC", "Cactus Pot", 15),
            ("CAN", "Watering Can", 38),
            ("BRD", "Birdhouse", 29),
            ("BOT", "Rain Boots", 59),
        ],
    },
    Department {
        name: "Camping",
        brands: ["Tarn & Tor", "Pinemark", "Lumewick"],
        kinds: [
            ("TNT", "Two-Person Tent", 229),
            ("LTN", "Lantern", 39),
            ("BTL", "Insulated Bottle", 27),
            ("COL", "Cooler", 89),
            ("HAM", "Hammock", 64),
        ],
    },
    Department {
        name: "Bags and travel",
        brands: ["Pinemark", "Weft & Wren", "Tarn & Tor"],
        kinds: [
            ("BAK", "Backpack", 89),
            ("TOT", "Canvas Tote", 32),
            ("DUF", "Weekender", 118),
            ("CAS", "Carry-On", 195),
            ("UMB", "Umbrella", 35),
        ],
    },
];

const COLLECTIONS: [&str; 17] = [
    "Fjord", "Alder", "Harbor", "Juniper", "Solna", "Marlow", "Cove", "Linden", "Tove", "Heath",
    "Arlo", "Skerry", "Nori", "Dune", "Rowan", "Isla", "Bracken",
];

/// The length is prime, so that any stride through the list visits each colour once.
const COLOURS: [(&str, u32); 11] = [
    ("Sage", 0x8fae8b),
    ("Terracotta", 0xcf6f4a),
    ("Navy", 0x2c5094),
    ("Mustard", 0xe2a934),
    ("Blush", 0xe8a39b),
    ("Forest", 0x35705a),
    ("Sky", 0x7fb2d6),
    ("Cherry", 0xc2434a),
    ("Teal", 0x2f9496),
    ("Charcoal", 0x535a66),
    ("Plum", 0x86578a),
];

/// The kinds that come in sizes, and how many percent each size costs more than the one before.
const SIZES: [(&str, &[&str], u32); 12] = [
    ("BOT", &["37", "38", "39", "40", "41", "42"], 0),
    ("RUG", &["80 × 150", "140 × 200", "170 × 240", "200 × 300"], 45),
    ("ART", &["A4", "A3", "A2", "A1"], 30),
    ("PLN", &["S", "M", "L", "XL"], 25),
    ("POT", &["22 cm", "24 cm", "28 cm"], 15),
    ("MOK", &["2 cups", "4 cups", "6 cups", "9 cups"], 15),
    ("BTL", &["350 ml", "500 ml", "750 ml", "1 l"], 12),
    ("BAK", &["18 l", "24 l", "32 l"], 12),
    ("DUF", &["S", "M", "L"], 15),
    ("BWL", &["S", "M", "L"], 25),
    ("PND", &["30 cm", "40 cm", "55 cm"], 25),
    ("STL", &["45 cm", "65 cm", "75 cm"], 10),
];

const GIFT_PRICE_LIMIT: u32 = 60;

/// A kind of product in one of its colours.
struct Colourway {
    department: &'static Department,
    kind: ProductKind,
    index: usize,
}

fn colourways() -> impl Iterator<Item = Colourway> {
    DEPARTMENTS.iter().flat_map(|department| {
        department.kinds.into_iter().flat_map(move |kind| {
            let count = 6 + hash_of(kind.0, "count") % 4;
            (0..count).map(move |index| Colourway { department, kind, index })
        })
    })
}

impl Colourway {
    fn id(&self) -> String {
        format!("{}-{:03}", self.kind.0, self.index + 1)
    }

    fn colour(&self) -> (&'static str, u32) {
        let step = 1 + hash_of(self.kind.0, "step") % (COLOURS.len() - 1);
        COLOURS[(hash_of(self.kind.0, "colour") + self.index * step) % COLOURS.len()]
    }

    fn sample(&self) -> DemoItem {
        let (code, noun, lowest_price) = self.kind;
        let id = self.id();
        // Each model comes in two colours, which share a brand and a price.
        let model = self.index / 2;
        let collection = COLLECTIONS[(hash_of(code, "collection") + model) % COLLECTIONS.len()];
        let brands = self.department.brands;
        let price = shelf_price(lowest_price + lowest_price * model as u32 / 7);

        let mut categories = vec![self.department.name];
        let mut tags = vec![self.colour().0.to_lowercase()];
        let is_new = hash_of(&id, "new").is_multiple_of(10);
        if is_new {
            categories.push("New arrivals");
            tags.push("new".into());
        }
        if price <= GIFT_PRICE_LIMIT && hash_of(&id, "gift").is_multiple_of(4) {
            categories.push("Gifts");
            tags.push("gift".into());
        }
        let is_reduced = !is_new && hash_of(&id, "sale").is_multiple_of(8);
        tags.extend(is_reduced.then(|| "sale".into()));
        let raised_by = 20 + hash_of(&id, "discount") as u32 % 45;
        let before =
            |price| is_reduced.then(|| euros(shelf_price(price * (100 + raised_by) / 100)));

        let run = SIZES.iter().filter(|(kind, ..)| *kind == code);
        let steps = run.flat_map(|&(_, names, rise)| (0..).zip(names).map(move |s| (s, rise)));
        let sizes = steps.map(|((step, name), rise)| {
            let (sku, price) = (format!("{id}-{}", step + 1), price * (100 + rise * step) / 100);
            // About half of the products have sold-out sizes. The smallest is always in stock.
            let has_gaps = hash_of(&id, "gaps").is_multiple_of(2);
            let in_stock = step == 0 || !has_gaps || hash_of(&sku, "stock").is_multiple_of(3);
            Size { name, sku, price: euros(price), compare_at_price: before(price), in_stock }
        });
        DemoItem {
            sizes: sizes.collect(),
            age: if is_new { hash_of(&id, "age") % 10 } else { 30 + hash_of(&id, "age") % 700 }
                as i64,
            id,
            tags,
            compare_at_price: before(price),
            name: format!("{collection} {noun}, {}", self.colour().0),
            price: euros(price),
            brand: brands[(hash_of(code, "brand") + model) % brands.len()],
            categories,
        }
    }
}

fn euros(whole: u32) -> Decimal {
    Decimal::new(i64::from(whole) * 100, 2)
}

/// Makes prices of 100 or more end in 9.
fn shelf_price(price: u32) -> u32 {
    if price < 100 { price } else { price / 10 * 10 + 9 }
}

/// A pseudo-random number that is the same on every run.
fn hash_of(subject: &str, salt: &str) -> usize {
    let hash = Sha256::new().chain_update(subject).chain_update(salt).finalize();
    u16::from_be_bytes([hash[0], hash[1]]).into()
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use super::*;

    #[test]
    fn about_300_products_have_distinct_ids_and_names() {
        let products = products();
        assert!((280..=320).contains(&products.len()), "{}", products.len());
        let ids: HashSet<_> = products.iter().map(|product| &product.id).collect();
        let names: HashSet<_> = products.iter().map(|product| &product.name).collect();
        assert_eq!((ids.len(), names.len()), (products.len(), products.len()));
    }

    #[test]
    fn each_of_ten_categories_fills_a_page() {
        let mut sizes = HashMap::new();
        for category in products().into_iter().flat_map(|product| product.categories) {
            *sizes.entry(category).or_insert(0) += 1;
        }
        assert_eq!(sizes.len(), 10);
        assert!(sizes.values().all(|&size| size >= 20), "{sizes:?}");
    }
}
