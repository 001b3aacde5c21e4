//! Pictures of the demo shop's products: a drawing of each kind, painted in the product's colour.

use super::catalog;

/// One `<symbol>` to a kind, 200 units square, with `$name` wherever a paint goes.
const DRAWINGS: &str = include_str!("drawings.svg");

type Rgb = [u8; 3];

const PAPER: Rgb = [0xfd, 0xfa, 0xf4];
const INK: Rgb = [0x2a, 0x2b, 0x3a];

/// Returns a demo product's picture, or `None` if there is no such product.
pub fn svg(product_id: &str) -> Option<String> {
    let (kind, colour) = catalog::appearance(product_id)?;
    let (_, rest) = DRAWINGS.split_once(&format!(r#"<symbol id="{kind}">"#))?;
    let (drawing, _) = rest.split_once("</symbol>")?;
    let picture = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200" width="400" height="400">
<rect width="200" height="200" fill="$wall"/>
<g fill="none" stroke-linecap="round" stroke-linejoin="round">{drawing}</g></svg>"#
    );
    Some(paints(colour).into_iter().fold(picture, |picture, (name, [red, green, blue])| {
        picture.replace(name, &format!("#{red:02x}{green:02x}{blue:02x}"))
    }))
}

fn paints(colour: Rgb) -> [(&'static str, Rgb); 13] {
    [
        ("$main", colour),
        ("$dark", mix(colour, INK, 24)),
        ("$light", mix(colour, PAPER, 36)),
        ("$wall", mix(colour, PAPER, 83)),
        ("$shadow", mix(colour, PAPER, 68)),
        ("$paper", PAPER),
        ("$ink", [0x3a, 0x3b, 0x48]),
        ("$wood", [0xd5, 0xa4, 0x6f]),
        ("$bark", [0xa6, 0x74, 0x48]),
        ("$steel", [0xb4, 0xba, 0xc2]),
        ("$glow", [0xff, 0xd2, 0x70]),
        ("$leaf", [0x62, 0xa0, 0x6c]),
        ("$stem", [0x3f, 0x7d, 0x58]),
    ]
}

fn mix(colour: Rgb, other: Rgb, percent_other: u16) -> Rgb {
    std::array::from_fn(|channel| {
        let (own, other) = (u16::from(colour[channel]), u16::from(other[channel]));
        ((own * (100 - percent_other) + other * percent_other) / 100) as u8
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_product_has_a_fully_painted_picture_of_its_own() {
        let mut seen = HashSet::new();
        for product in catalog::products() {
            let picture = svg(&product.id).unwrap();
            assert!(!picture.contains('$'), "{} names an unknown paint", product.id);
            assert!(seen.insert(picture), "{} looks like another product", product.id);
        }
    }

    #[test]
    fn an_unknown_product_has_none() {
        assert_eq!(svg("MUG-999"), None);
    }
}
