use super::*;
use crate::domain::catalog::delta::Authority;

#[test]
fn shopify_variant_and_image_rows_fold_into_their_product() {
    let file = catalog(
        r#"Handle,Title,Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src,Status
tee,Tee,Loom,Tops,"sale, cotton",true,Size,S,T-S,shopify,0,deny,15.00,,,active
tee,,,,,,,M,'1234,shopify,3,deny,18.50,25,,
tee,,,,,,,,,,,,,,https://img.test/tee.jpg,
cap,Cap,Loom,Hats,,true,Title,Default Title,C-1,shopify,0,deny,9,0,,active
cap,,,,,,,,,,,,,,https://img.test/cap.jpg,
vest,Vest,Loom, tops ,,true,Title,Default Title,4.1E+12,shopify,-2,continue,30,,,draft
card,Gift card,,,,false,Title,Default Title,,,0,deny,25,,,active"#,
    );
    assert_eq!(
        products(&file),
        [
            "tee|Tee|18.5 was 25",
            "cap|Cap|9|sold out",
            "vest|Vest|30|unpublished",
            "card|Gift card|25|unpublished"
        ]
    );
    assert_eq!(variants(&file, 0), ["T-S|Size=S|15|sold out", "1234|Size=M|18.5"]);
    assert_eq!(variants(&file, 1), ["C-1||9|sold out"]);
    assert!(variants(&file, 2).is_empty());
    assert_notes(&file, "a spreadsheet has damaged them: 1, in line 7");
    assert_eq!(categories(&file), ["Tops: tee vest", "Hats: cap"]);
    assert_eq!(image(&file, 0), Some("https://img.test/tee.jpg"));
    assert_eq!(file.products[0].attributes["brand"], "Loom");
    assert_eq!(file.products[0].tags, ["sale", "cotton"]);
}

#[test]
fn rows_with_neither_sku_nor_options_are_variants_only_if_there_are_several() {
    let file = catalog("Handle,Variant Inventory Qty,Variant Price\na,0,5\na,1,7\nb,0,3\nb,,");
    assert_eq!(products(&file), ["a||7", "b||3|sold out"]);
    assert_eq!(variants(&file, 0), ["||5|sold out", "||7"]);
    assert!(variants(&file, 1).is_empty());
}

#[test]
fn shopify_with_its_new_headers() {
    let file = catalog(
        "Title,URL handle,Product category,Type,Published on online store,Status,SKU,Option1 name,Option1 value,Price,Compare-at price,Inventory tracker,Inventory quantity,Continue selling when out of stock
Tee,tee,\"Apparel > Shirts, Tops\",Graphic,TRUE,Active,T-1,Size,S,20,24,shopify,0,DENY
Mug,mug,,Kitchen,TRUE,Archived,M-1,,,8,,shopify,0,CONTINUE",
    );
    assert_eq!(products(&file), ["tee|Tee|20 was 24|sold out", "mug|Mug|8|unpublished"]);
    assert_eq!(variants(&file, 0), ["T-1|Size=S|20|sold out"]);
    assert_eq!(categories(&file), ["Apparel > Shirts, Tops: tee", "Kitchen: mug"]);
}

const COLLECTIONS: &str =
    "ID,Handle,Command,Title,Sort Order,Published,Product: ID,Product: Handle,Product: Position
7,gifts,MERGE,Gifts,Manual,false,1,dot,2
7,gifts,MERGE,,,,2,rib,1";

#[test]
fn matrixify_sheets_are_read_together_and_collections_replace_types() {
    let file = catalog(workbook(&[
        ("Pages", "ID,Handle,Command,Title\n5,about,MERGE,About us"),
        ("Smart Collections", "Handle,Title,Must Match,Product: Handle\nnew,New in,all,dot"),
        (
            "Products",
            "ID,Handle,Command,Title,Type,Published At\n1,dot,MERGE,Dot,Socks,2026-03-01 09:00:00 -0500",
        ),
        ("Custom Collections", COLLECTIONS),
    ]));
    assert_eq!(products(&file), ["dot|Dot|", "rib||"]);
    assert_eq!(categories(&file), ["New in: dot", "Gifts: rib dot"]);
    assert_eq!(file.categories[1].id, "gifts".parse().ok());
    let dot = &file.products[0];
    assert_eq!(dot.external_id.as_deref(), Some("1"));
    assert_eq!(dot.launched_at.to_rfc3339(), "2026-03-01T14:00:00+00:00");
}

#[test]
fn collections_are_never_taken_for_products() {
    let chosen =
        with_columns(&["id=Product: Handle", "category=Title", "position=Product: Position"]);
    assert_eq!(products(&catalog_with(COLLECTIONS, &chosen)), ["dot||", "rib||"]);

    let file =
        "Handle,Title,Published,Member,Place\ngifts,Gifts,false,dot,2\ngifts,Gifts,false,rib,1";
    let file =
        catalog_with(file, &with_columns(&["id=Member", "category=Handle", "position=Place"]));
    assert_eq!(products(&file), ["dot||", "rib||"]);
    assert_eq!(categories(&file), ["gifts: rib dot"]);
    assert_notes(&file, "Only the columns that you chose");

    let marked = catalog("Handle,Title,Product: Handle\nfit™,Fit,a\nfit™,,b");
    assert_eq!(categories(&marked), ["Fit: a b"]);

    let rules = "ID,Handle,Command,Title,Sort Order,Must Match\n8,new,MERGE,New in,Manual,all";
    assert!(refusal(rules).contains("not their products"));
}

#[test]
fn woocommerce_variations_find_their_parent_by_sku_or_number() {
    let file = catalog(
        r#"ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price ends,In stock?,Sale price,Regular price,Categories,Images,Parent,Position,Attribute 1 name,Attribute 1 value(s)
3,variation,tee-s,Tee S,1,visible,,0,,20,,,tee,1,Size,S
1,variable,tee,Tee,1,visible,,1,,,"Tops > Tees, Cups\, mugs","https://img.test/1.jpg, https://img.test/2.jpg",,0,Size,"S, M"
4,variation,tee-m,Tee M,0,visible,,1,,5,,,tee,2,Size,M
2,variable,,Hoodie,-1,visible,,0,,,Tops > Tees,,,0,,
5,"variation, virtual",,Hoodie M,-1,visible,,backorder,40,45,,,id:2,1,Size,"1\,5"
6,simple,belt,Belt,1,hidden,2020-01-31,1,10,15,,,,0,,
7,variation,sock-s,Sock S,1,visible,,1,,3,,,sock,1,,
8,simple,belt,Gürtel,1,visible,,1,0,16,,,,0,,"#,
    );
    assert_eq!(
        products(&file),
        [
            "tee|Tee|20|sold out",
            "id:2|Hoodie|40 was 45|unpublished",
            "belt|Belt|15|unpublished",
            "id:8|Gürtel|16"
        ]
    );
    assert_eq!(variants(&file, 0), ["tee-m|Size=M||sold out", "tee-s|Size=S|20|sold out"]);
    assert_eq!(variants(&file, 1), ["|Size=1,5|40"]);
    assert_eq!(categories(&file), ["Tops > Tees: tee id:2", "Cups, mugs: tee"]);
    assert!(!file.categories[0].has_positions());
    assert_eq!(image(&file, 0), Some("https://img.test/1.jpg"));
    assert_eq!(
        file.reading.notes,
        ["Variants left out, as their product is not in the file: 1, in line 8."]
    );
}

#[test]
fn a_shared_sku_gives_variations_to_the_variable_product() {
    let header = "ID,Type,SKU,Name,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)";
    let (variable, simple) = ("1,variable,D,Hoodie,,,Size,S", "2,simple,D,Poster,5,,,");
    let variation = "3,variation,D-S,,45,D,Size,S";
    for (rows, hoodie) in [([variable, simple, variation], 0), ([simple, variation, variable], 1)] {
        let file = catalog(format!("{header}\n{}", rows.join("\n")));
        assert_eq!(variants(&file, hoodie), ["D-S|Size=S|45"], "{rows:?}");
    }
}

#[test]
fn a_sale_counts_while_it_is_on() {
    let file = catalog(
        "ID,Type,SKU,Name,Date sale price starts,Date sale price ends,Sale price,Regular price
1,simple,over,,2026-01-01 0:00:00,2026-06-14 23:59:59,5,9
2,simple,on,,2026-01-01 0:00:00,2026-06-15,5,9
3,simple,open,,2026-01-01,,5,9
4,simple,soon,,2026-07-01,,5,9
5,simple,unclear,,1/7/2026,,5,9",
    );
    assert_eq!(
        products(&file),
        ["over||9", "on||5 was 9", "open||5 was 9", "soon||9", "unclear||9"]
    );
    for note in
        ["only for a time: 1, in line 3", "not begun: 1, in line 5", "unclear: 1, in line 6"]
    {
        assert_notes(&file, note);
    }
}

#[test]
fn magento_products_name_their_variants() {
    let text = r#"sku,store_view_code,attribute_set_code,categories,name,product_online,visibility,price,base_image,created_at,is_in_stock,configurable_variations
T-S,,Top,Root/Tees,Tee S,1,Not Visible Individually,22,,,0,
T-M,,Top,Root/Parts,Tee M,1,Not Visible Individually,24,,,1,
T,,Top,"Root/Tees,Root",Tee,1,"Catalog, Search",30,/t/tee.jpg,3/4/2026,1,"sku=T-S,size=S|sku=T-M,size=1,5 l"
T,de,Top,,Hemd,2,,,,,,
B,,Bag,"Root/In\/Out, more, Root/Tees",Bag,2,"Catalog, Search",50,,25/4/2026,0,"#;
    let file = catalog(text);
    assert_eq!(products(&file), ["T|Tee|24", "B|Bag|50|sold out|unpublished"]);
    assert_eq!(variants(&file, 0), ["T-S|size=S|22|sold out", "T-M|size=1,5 l|24"]);
    assert_eq!(categories(&file), ["Root/Tees: T B", "Root: T", "Root/In/Out, more: B"]);
    assert_eq!(file.products[0].launched_at.date_naive().to_string(), "2026-04-03");
    assert_eq!(image(&file, 0), None);
    assert_notes(&file, "a store view disables or hides: 1, in line 5");

    let options = ReadOptions {
        image_base: "https://shop.test/media".parse().ok(),
        ..ReadOptions::default()
    };
    assert_eq!(image(&catalog_with(text, &options), 0), Some("https://shop.test/media/t/tee.jpg"));
}

#[test]
fn a_magento_product_that_is_out_of_stock_sells_no_variant() {
    let file = catalog(
        r#"sku,attribute_set_code,name,visibility,price,is_in_stock,manage_stock,use_config_manage_stock,configurable_variations
S,Top,Small,1,5,1,1,0,
A,Top,Counted,4,,0,1,0,"sku=S,size=S"
B,Top,Uncounted,4,,0,0,0,"sku=S,size=S""#,
    );
    assert_eq!(products(&file), ["A|Counted|5|sold out", "B|Uncounted|5"]);
    assert_eq!(variants(&file, 0), ["S|size=S|5|sold out"]);
}

#[test]
fn a_magento_file_that_a_program_has_written() {
    let file = catalog(
        "sku,store_view_code,attribute_set_code,name,visibility,is_in_stock,manage_stock,use_config_manage_stock
A,default,Top,Ash,4.0,0.0,0.0,0.0\nA,default,Top,Esche,,,,",
    );
    assert_eq!(products(&file), ["A|Ash|"]);
}

#[test]
fn prestashop() {
    let file = catalog(
        "Product ID;Active (0/1);Name *;Categories (x,y,z...);Price tax excluded;Discount percent;Reference #;Quantity;Tags (x,y,z...)
1;1;Lamp;Home,Light;19.5;10;L-1;4;brass, new
2;0;Rug;Home;80;;;0;",
    );
    assert_eq!(products(&file), ["1|Lamp|17.55 was 19.5", "2|Rug|80|sold out|unpublished"]);
    assert_eq!(variants(&file, 0), ["L-1||17.55"]);
    assert_eq!(categories(&file), ["Home: 1 2", "Light: 1"]);
    assert_eq!(file.products[0].tags, ["brass", "new"]);
}

#[test]
fn wix_variants_go_by_their_product() {
    let file = catalog(
        "handleId,fieldType,name,productImageUrl,sku,price,surcharge,visible,discountMode,discountValue,inventory,productOptionName1,productOptionDescription1
p1,Product,Card,a~mv2.jpg;b~mv2.jpg,,40,,true,PERCENT,10,InStock,Size,S;M;L
p1,Variant,,,C-S,,-10,true,,,0,,S
p1,Variant,,,C-M,,,true,,,4,,#fff:M
p1,Variant,,,C-L,,-20,false,,,4,,L
p2,Product,Pen,,P,8,,true,AMOUNT,1.5,OutOfStock,,",
    );
    assert_eq!(products(&file), ["p1|Card|36 was 40", "p2|Pen|6.5 was 8|sold out"]);
    assert_eq!(variants(&file, 0), ["C-S|Size=S|27|sold out", "C-M|Size=M|36"]);
    assert_eq!(image(&file, 0), Some("https://static.wixstatic.com/media/a~mv2.jpg"));

    let newer = catalog(
        "handle,fieldType,name,visible,categorySlugs,media,price,strikethroughPrice,inventory,sku,productOptionName1,productOptionChoices1
p1,PRODUCT,Card,TRUE,cards;new,,,,,,Size,S;M
p1,VARIANT,,TRUE,,,12,15,IN_STOCK,C-S,Size,S
p1,MEDIA,,,,a~mv2.jpg,,,,,,",
    );
    assert_eq!(products(&newer), ["p1|Card|12 was 15"]);
    assert_eq!(categories(&newer), ["cards: p1", "new: p1"]);
    assert_eq!(image(&newer, 0), image(&file, 0));
}

#[test]
fn bigcommerce_rows_belong_to_the_product_above() {
    let file = catalog(
        "Item,ID,Name,SKU,Options,Inventory Tracking,Current Stock,Price,Retail Price,Sale Price,Is Visible,Internal Image URL (Export),Image is Thumbnail
Product,7,Towel,T,,variant,0,20,30,0,TRUE,,
Variant,8,,T-S,Type=Rectangle|Name=Size|Value=SType=Swatch|Name=Color|Value=Red[#f00],,0,,,,,,
Variant,9,,T-L,Type=Rectangle|Name=Size|Value=L,,2,24,,,,,
Image,8,,,,,,,,,,https://img.test/1.jpg,FALSE
Image,9,,,,,,,,,,https://img.test/2.jpg,TRUE
Product,8,Jug,J,,product,3,10,0,0,TRUE,,
Variant,7,,J-S,Type=Rectangle|Name=Size|Value=S,,0,,,,,,",
    );
    assert_eq!(products(&file), ["7|Towel|20 was 30", "8|Jug|10"]);
    assert_eq!(variants(&file, 0), ["T-S|Color=Red Size=S|20|sold out", "T-L|Size=L|24"]);
    assert_eq!(image(&file, 0), Some("https://img.test/2.jpg"));

    let older = catalog(
        r#"Item Type,Product ID,Product Name,Product Code/SKU,Price,Product Visible?,Track Inventory,Current Stock Level,Category
Product,5,Tote,CT,25,N,by option,0,Bags;Shop/New
  SKU,31,"[S]Size=M,[CS]Color=Red:#f00",CT-M,,,,4,
  Rule,2,,CT-M,[ADD]2,Y,,,"#,
    );
    assert_eq!(products(&older), ["5|Tote|25|unpublished"]);
    assert_eq!(variants(&older, 0), ["CT-M|Color=Red Size=M|25"]);

    let default = catalog(
        r#"Product ID,Code,Name,Retail Price,Sale Price,Calculated Price,Product Visible,Product Inventoried,Stock Level,Category Details,Sort Order
5,CT,Tote,30.00,0.00,25.00,N,N,0,"Category Name: New, Category Path: Shop/New|Category Name: Bags, Category Path: Bags",0"#,
    );
    assert_eq!(products(&default), ["5|Tote|25 was 30|unpublished"]);
    assert_eq!(categories(&default), ["Shop/New: 5", "Bags: 5"]);
}

#[test]
fn squarespace_rows_without_an_id_are_variants() {
    let file = catalog(
        "Product ID [Non Editable],Product URL,Title,SKU,Option Name 1,Option Value 1,Price,Sale Price,On Sale,Stock,Tags,Visible,Hosted Image URLs
p1,soap,Soap,S1,Size,Large,9,7,No,0,\"a, b\",Yes,https://img.test/1.jpg https://img.test/2.jpg
,,,S2,Size,Small,5,4,Yes,Unlimited,,,",
    );
    assert_eq!(products(&file), ["p1|Soap|4 was 5"]);
    assert_eq!(variants(&file, 0), ["S1|Size=Large|9|sold out", "S2|Size=Small|4"]);
    assert_eq!(image(&file, 0), Some("https://img.test/1.jpg"));
}

#[test]
fn google_items_fold_by_their_group() {
    let file = catalog(
        "id\ttitle\timage_link\tprice\tavailability\titem_group_id\tproduct_type\tsize\tcustom_label_1
t-s\tTee\t\t20.00 EUR\tout_of_stock\tt\tTops > Tees\tS\tsummer
t-m\tTee M\t\t18.00 EUR\tpreorder\tt\tTops > Tees\tM\t
m\tMug\t\t4.00 EUR\tout of stock\t\tFood, Drink > Mugs\t\t",
    );
    assert_eq!(products(&file), ["t|Tee|18 EUR", "m|Mug|4 EUR|sold out"]);
    assert_eq!(variants(&file, 0), ["t-s|size=S|20|sold out", "t-m|size=M|18"]);
    assert_eq!(categories(&file), ["Tops > Tees: t", "Food, Drink > Mugs: m"]);
    assert_eq!(file.products[0].tags, ["summer"]);
}

#[test]
fn an_atom_feed_reads_as_its_text_twin_does() {
    let feed = r#"<?xml version="1.0" encoding="ISO-8859-1"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><title>Shop</title>
<entry><id>tag:shop,1</id><g:id>B1</g:id><title><![CDATA[Café &amp; co]]></title>
  <link href="https://shop.test/?a=1&amp;b=2"/>
  <g:shipping><g:price>4.00 EUR</g:price></g:shipping><g:price>40.00 EUR</g:price>
  <g:sale_price>30.00 EUR</g:sale_price>
  <g:sale_price_effective_date>2026-06-01T00:00+0200/2026-06-30T23:59+0200</g:sale_price_effective_date>
  <g:product_type>Home &gt; Cups</g:product_type><g:product_type>Sale</g:product_type></entry>
</feed>"#;
    let file = catalog(encoding_rs::WINDOWS_1252.encode(feed).0);
    assert_eq!(products(&file), ["B1|Café & co|30 EUR was 40"]);
    assert_eq!(categories(&file), ["Home > Cups: B1", "Sale: B1"]);
    assert_eq!(file.products[0].card.url.as_deref(), Some("https://shop.test/?a=1&b=2"));
}

const VARIATIONS: &str = "Type,SKU,Name,In stock?,Regular price,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)";

#[test]
fn a_woocommerce_variation_is_sold_only_with_a_price_and_in_each_size_if_it_has_none() {
    let file = catalog(format!(
        r#"{VARIATIONS}
variation,red,,1,9,tee,Size,,Colour,Red
variable,tee,Tee,1,,,Size,"S, 1\,5",Colour,"Red, Blue"
variation,red-s,,0,8,tee,Size,S,Colour,Red
variation,blue,,1,,tee,Size,,Colour,Blue"#
    ));
    assert_eq!(products(&file), ["tee|Tee|9"]);
    assert_eq!(
        variants(&file, 0),
        [
            "red-s|Colour=Red Size=S|8|sold out",
            "blue|Colour=Blue Size=S||sold out",
            "blue|Colour=Blue Size=1,5||sold out",
            "red|Colour=Red Size=1,5|9",
        ]
    );
}

#[test]
fn a_variation_for_too_many_combinations_refuses_no_file() {
    let all = Vec::from_iter((0..50).map(|n| n.to_string())).join(", ");
    let file = catalog(format!(
        "{VARIATIONS}\nvariable,lens,Lens,1,,,Left,\"{all}\",Right,\"{all}\"\nvariation,,,1,9,lens,Left,,Right,"
    ));
    assert_eq!(products(&file), ["lens|Lens|9"]);
    assert_notes(&file, "there would be too many: 1, in line 3");
}

#[test]
fn a_wix_product_whose_variants_are_all_hidden_cannot_be_bought() {
    let file = catalog(
        "handle,fieldType,name,visible,price,inventory,productOptionName1,productOptionChoices1
p1,PRODUCT,Card,TRUE,4,IN_STOCK,Size,S
p1,VARIANT,,FALSE,4,IN_STOCK,Size,S
p2,PRODUCT,Pen,FALSE,,,,
p2,VARIANT,,FALSE,7,IN_STOCK,,",
    );
    assert_eq!(products(&file), ["p1|Card|4|sold out", "p2|Pen|7|unpublished"]);
}

#[test]
fn a_cell_that_decides_nothing_is_left_out_of_a_platforms_export_and_named() {
    let header = "Handle,Title,Vendor,Tags,Image Src,Published,Variant Price,Variant Inventory Qty";
    let long = "x".repeat(2_100);
    let text = format!(
        "{header}\na,Mug,#REF!, #NAME?,#WERT!,true,5,1\nb,#NAME?,{long},{long},https://{long},false,5,1\n,,,,,false,,"
    );
    let (Delta { products, .. }, reading) = delta(text, &ReadOptions::default());
    for product in &products {
        let untouched = (&product.edit.tags, &product.edit.image_url, product.attributes.len());
        assert_eq!(untouched, (&None, &None, 0));
    }
    assert_eq!((products.len(), products[1].authority), (2, Authority::NamelessDraft));
    let notes = reading.notes.join("\n");
    assert_eq!(notes.matches("Left out \"").count(), 7, "{notes}");
    assert!(notes.contains("Left out \"Tags\" of \"Mug\", in line 2"), "{notes}");
    assert!(notes.contains("neither a name nor an id: 1, in line 4"), "{notes}");

    for row in [
        "#N/A,Mug,,,,true,5,1",
        "a,#N/A,,,,true,5,1",
        "a,Mug,,,,true,#N/A,1",
        "a,Mug,,,,true,5,#N/A",
    ] {
        assert!(refusal(format!("{header}\n{row}")).contains("#N/A"), "{row}");
    }
    assert!(refusal("id,name,tags\na,Mug,#NAME?").contains("enter its value again"));
}
