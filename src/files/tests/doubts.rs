use super::*;

/// Checks that a file is refused with a question, and reads it with the suggested options.
#[track_caller]
fn as_suggested(file: &str) -> Catalog {
    let ImportError::Columns { file: summary, .. } = rejection(file) else {
        panic!("{}", refusal(file))
    };
    let suggested = summary.suggested;
    let options = ReadOptions {
        variants: suggested.variants,
        category_separator: suggested.category_separator,
        ..with_columns(&Vec::from_iter(suggested.column.iter().map(String::as_str)))
    };
    catalog_with(file, &options)
}

#[test]
fn a_column_that_would_go_unread_is_asked_about_once() {
    let text = "sku,name,Cost price,Retail price\na,Mug,2,5";
    assert_eq!(
        refusal(text),
        "\"Retail price\" is not read, but looks like the price. Name the columns with --column \
         FIELD=HEADER; FIELD= leaves a field unread. The file's headers are: sku | name | Cost price | \
         Retail price.\nThese options seem to fit; check them with --dry-run:\n  --column 'price=Retail price'"
    );
    assert_eq!(products(&catalog_with(text, &with_columns(&["price="]))), ["a|Mug|"]);
    assert_notes(&catalog_with(text, &with_columns(&["id=sku"])), "looks like the price");
    assert!(read(text.as_bytes(), &with_columns(&["attributes.cost=Cost price"]), now()).is_err());
}

#[test]
fn the_suggestions_read_other_platforms_files() {
    for (text, expected) in [
        (
            "Internal Reference,Name,Sales Price,Cost,Quantity On Hand,Forecasted Quantity\nA1,Desk,90,40,0,5",
            "A1|Desk|90|sold out",
        ),
        (
            "id\ttitel\tbeschreibung\tpreis\tversandkosten\tverfügbarkeit\n7\tKanne\tBlau\t9,50 EUR\t4 EUR\tsofort lieferbar",
            "7|Kanne|9.5 EUR",
        ),
        ("品番,商品名,販売価格,在庫数\nK1,急須,3000,0", "K1|急須|3000|sold out"),
        ("sku,name,price,Promo price\na,Mug,5,4", "a|Mug|4 was 5"),
        ("sku,name,List price,sale price\na,Mug,5,4", "a|Mug|4 was 5"),
        ("sku,name,Hidden\na,Mug,yes", "a|Mug||unpublished"),
        ("sku,name,active,Archived\na,Mug,1,Y", "a|Mug||unpublished"),
        ("sku,name,Stock Leeds,Stock York\na,Mug,0,2", "a|Mug|"),
        ("Handle,Title,Variant Price,Inventory Available: Leeds\na,Mug,5,0", "a|Mug|5|sold out"),
        ("Nom,Coût,Prix de vente\nBureau,40.0,90.0", "Bureau|Bureau|90"),
        ("sku,name,Item Visibility,Delivery Enabled\na,Mug,visible,N", "a|Mug|"),
        (
            "Product Id,Product Title,Thumbnail,Kind,Variant Id,Variant Title,Weight,Price EUR,Inventory Quantity
p1,Tee,https://img.test/t.jpg,Top,v1,S,0.2,10,0",
            "p1|Tee|10|sold out",
        ),
        ("Réf;Nom;Qté\nK1;Pot;0", "K1|Pot||sold out"),
        ("Kood,Nimetus\nK1,Kann", "K1|Kann|"),
    ] {
        assert_eq!(products(&as_suggested(text)), [expected], "{text}");
    }
}

#[test]
fn yes_under_a_negative_header_means_no() {
    for (headers, mark) in [
        (["Sold out", "Out of stock?", "Ausverkauft"], "sold out"),
        (["Hide", "Discontinued", "Inactive"], "unpublished"),
    ] {
        for header in headers {
            let file = as_suggested(&format!("id,{header}\na,yes\nb,no"));
            assert_eq!(products(&file), [&format!("a|||{mark}"), "b||"], "{header}");
        }
    }
    let file = as_suggested("id,qty,Sold out\na,5,x\nb,5,\nc,0,no\nd,5,sold out");
    assert_eq!(products(&file), ["a|||sold out", "b||", "c|||sold out", "d|||sold out"]);
    assert_eq!(products(&catalog("id,qty,Sold out\na,5,no")), ["a||"]);
}

#[test]
fn variants_are_not_taken_for_products() {
    for text in [
        "sku,handle,name,size,price\nS,tee,Tee,S,8\nM,tee,Tee,M,9",
        "sku,name,Option 1 Name,Option 1 Value,price\nS,Tee,size,S,8\nM,Tee,size,M,9",
        "sku,parent_id,name,size,price\nT,0,Tee,,\nS,T,Tee S,S,8\nM,T,Tee M,M,9",
        "sku,item group id,name,size,price\nS,T,Tee,S,8\nM,T,Tee M,M,9",
        "Identificador de URL,Nombre,Nombre de propiedad 1,Valor de propiedad 1,Precio,SKU\ntee,Tee,size,S,8,S\ntee,,size,M,9,M",
    ] {
        let file = as_suggested(text);
        assert_eq!(file.products.len(), 1, "{text}");
        assert_eq!(variants(&file, 0), ["S|size=S|8", "M|size=M|9"], "{text}");
    }
}

#[test]
fn a_variant_row_that_is_switched_off_cannot_be_bought() {
    let file = as_suggested("sku,handle,name,price,active\nS,tee,Tee,9,1\nM,tee,Tee,8,0");
    assert_eq!(products(&file), ["tee|Tee|9"]);
}

#[test]
fn lists_are_not_taken_for_one_category() {
    for header in ["category", "categories"] {
        let file = as_suggested(&format!("id,{header}\na,Baby; New in\nb,Baby"));
        assert_eq!(categories(&file), ["Baby: a b", "New in: a"]);
    }
}

#[test]
fn a_sheet_that_follows_the_manual_is_not_asked_about() {
    for text in [
        "id,name,price,Cost price,Wholesale price,margin,season,notes\na,Mug,5,2,3,60,Winter,new",
        "id,name,category\na,Mug,\"Hats, Gloves\"\nb,Cap,Hats\nc,Tee,Men|Tops\nd,Bag,Men",
        "sku,name,size,color\nS,Tee,S,Red\nM,Tee,M,Red",
        "id,name,slug,category\na,Mug,mug,Cups\na,Mug,mug,Gifts",
        "id,name,Quantity sold,Stock value,Min stock,Price band,Online only\na,Mug,4,20,2,low,no",
        "id,name,published,Visible online,Photo status\na,Mug,yes,yes,pending",
        "position,id,category,price (read only),in stock (read only)\n1,a,Cups,5,no",
        "id,name,price,Angebot\na,Mug,5,1\nb,Cup,4,0",
    ] {
        assert_eq!(catalog(text).reading.format, "plain sheet", "{text}");
    }
}

#[test]
fn a_second_visibility_is_asked_about_though_the_first_rows_do_not_need_it() {
    let rows: String = (0..600).map(|n| format!("{n},Enabled,Catalog\n")).collect();
    let file = as_suggested(&format!("sku,status,visibility\n{rows}last,Enabled,Search"));
    assert!(!file.products[600].published);
}

#[test]
fn a_few_common_headers_do_not_make_a_file_woocommerces() {
    let file =
        catalog("id,type,sku,name,regular price,category,position\n1,Knife,K,Chef,5,\"A, B\",1");
    assert_eq!((file.reading.format, categories(&file)), ("plain sheet", vec!["A, B: 1".into()]));
}

#[test]
fn a_doubtful_sheet_is_not_passed_over_for_another() {
    let file =
        workbook(&[("Items", "sku,name,Retail price\na,Mug,5"), ("Brands", "id,name\n1,Loom")]);
    assert!(refusal(file).contains("looks like the price"));
}

#[test]
fn orders_are_never_products() {
    let shopify = "Name,Id,Lineitem quantity,Lineitem sku\n#1001,5,1,mug";
    for text in [shopify, "Order ID,Order Date,SKU,Name,Quantity\n7,2026-01-01,mug,Mug,1"] {
        assert!(refusal(text).contains("lists orders"), "{text}");
        assert!(read(text.as_bytes(), &with_columns(&["id=Name"]), now()).is_err(), "{text}");
    }
    assert!(refusal(workbook(&[("Orders", shopify)])).contains("lists orders"));
    let both = workbook(&[("Orders", shopify), ("Products", "id,name\nmug,Mug")]);
    assert_eq!(products(&catalog(both)), ["mug|Mug|"]);
}
