use super::*;

#[test]
fn shopify_variant_and_image_rows_fold_into_their_product() {
    let file = catalog(
        "Handle,Title,Vendor,Type,Published,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Image Src,Status
tee,Tee,Loom,Tops,true,shopify,0,deny,20.00,,active
tee,,,,,shopify,3,deny,18.50,,
tee,,,,,,,,,https://img.test/tee.jpg,
cap,Cap,Loom,Hats,true,shopify,0,deny,9,,active
cap,,,,,,,,,https://img.test/cap.jpg,
vest,Vest,Loom, tops ,true,shopify,-2,continue,30,,draft
card,Gift card,,,false,,0,deny,25,,active",
    );
    assert_eq!(
        products(&file),
        [
            "tee|Tee|18.5",
            "cap|Cap|9|sold out",
            "vest|Vest|30|unpublished",
            "card|Gift card|25|unpublished"
        ]
    );
    assert_eq!(categories(&file), ["Tops: tee vest", "Hats: cap"]);
    assert_eq!(file.products[0].edit.image_url, Some(Some("https://img.test/tee.jpg".into())));
    assert_eq!(file.products[0].brand, Some(Some("Loom".into())));
}

#[test]
fn shopify_with_its_new_headers() {
    let file = catalog(
        "Title,URL handle,Product category,Type,Published on online store,Status,SKU,Price,Inventory tracker,Inventory quantity,Continue selling when out of stock
Tee,tee,\"Apparel > Shirts, Tops\",Graphic,TRUE,Active,T-1,20,shopify,0,DENY
Mug,mug,,Kitchen,TRUE,Archived,M-1,8,shopify,0,CONTINUE",
    );
    assert_eq!(products(&file), ["tee|Tee|20|sold out", "mug|Mug|8|unpublished"]);
    assert_eq!(categories(&file), ["Apparel > Shirts, Tops: tee", "Kitchen: mug"]);
}

#[test]
fn woocommerce_variations_find_their_parent_by_sku_or_number() {
    let file = catalog(
        r#"ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price ends,In stock?,Sale price,Regular price,Categories,Images,Parent,Position
3,variation,tee-s,Tee S,1,visible,,0,,20,,,tee,1
1,variable,tee,Tee,1,visible,,1,,,"Tops > Tees, Cups\, mugs","https://img.test/1.jpg, https://img.test/2.jpg",,0
4,variation,tee-m,Tee M,0,visible,,1,,5,,,tee,2
2,variable,,Hoodie,-1,visible,,0,,,Tops > Tees,,,0
5,"variation, virtual",,Hoodie M,1,visible,,backorder,40,45,,,id:2,1
6,simple,belt,Belt,1,hidden,2020-01-31,1,10,15,,,,0
7,variation,sock-s,Sock S,1,visible,,1,,3,,,sock,1"#,
    );
    assert_eq!(
        products(&file),
        ["tee|Tee|20|sold out", "Hoodie|Hoodie|40|unpublished", "belt|Belt|15|unpublished"]
    );
    assert_eq!(categories(&file), ["Tops > Tees: tee Hoodie", "Cups, mugs: tee"]);
    assert!(!file.categories[0].has_positions());
    assert_eq!(file.products[0].edit.image_url, Some(Some("https://img.test/1.jpg".into())));
    assert_eq!(file.source.notes, ["Variants left out, as their product is not in the file: 1."]);
}

#[test]
fn magento_products_name_their_variants() {
    let text = r#"sku,store_view_code,attribute_set_code,categories,name,product_online,visibility,price,base_image,qty,is_in_stock,configurable_variations
T-S,,Top,Root/Tees,Tee S,1,Not Visible Individually,22,,0,0,
T-M,,Top,Root/Tees,Tee M,1,Not Visible Individually,24,,5,1,
T,,Top,"Root/Tees,Root",Tee,1,"Catalog, Search",30,/t/tee.jpg,0,0,"sku=T-S,size=S|sku=T-M,size=M"
T,de,Top,,Hemd,,,,,,,
B,,Bag,Root,Bag,2,"Catalog, Search",50,,0,0,"#;
    let file = catalog(text);
    assert_eq!(products(&file), ["T|Tee|22", "B|Bag|50|sold out|unpublished"]);
    assert_eq!(categories(&file), ["Root/Tees: T", "Root: T B"]);
    assert_eq!(file.products[0].edit.image_url, None);

    let options = ReadOptions {
        image_base: "https://shop.test/media".parse().ok(),
        ..ReadOptions::default()
    };
    let image = read(text.as_bytes(), &options).unwrap().products.remove(0).edit.image_url;
    assert_eq!(image, Some(Some("https://shop.test/media/t/tee.jpg".into())));
}

#[test]
fn prestashop() {
    let file = catalog(
        "Product ID;Active (0/1);Name *;Categories (x,y,z...);Price tax excluded;Manufacturer;Quantity
1;1;Lamp;Home,Light;19.5;Lumo;4
2;0;Rug;Home;80;Knot;0",
    );
    assert_eq!(products(&file), ["1|Lamp|19.5", "2|Rug|80|sold out|unpublished"]);
    assert_eq!(categories(&file), ["Home: 1 2", "Light: 1"]);
}

#[test]
fn google_items_fold_by_their_group() {
    let file = catalog(
        "id\ttitle\timage_link\tprice\tavailability\titem_group_id\tproduct_type
t-s\tTee\t\t20.00 EUR\tout_of_stock\tt\tTops > Tees
t-m\tTee M\t\t18.00 EUR\tpreorder\tt\tTops > Tees
m\tMug\t\t4.00 EUR\tout of stock\t\t",
    );
    assert_eq!(products(&file), ["t|Tee|18 EUR", "m|Mug|4 EUR|sold out"]);
    assert_eq!(categories(&file), ["Tops > Tees: t"]);
}

#[test]
fn a_plain_sheet_orders_by_position_and_speaks_only_of_its_columns() {
    let file = catalog(
        "SKU,Category,Position,Price\na,Mugs,,\nb,Mugs,3,4\nc,MUGS,2.5,5\nb,Mugs & Cups,1,4\nc,Mugs Cups,1,",
    );
    assert_eq!(categories(&file), ["Mugs: c b a", "Mugs & Cups: b", "Mugs Cups: c"]);
    let first = &file.products[0];
    assert_eq!(
        (first.edit.price, &first.edit.name, &first.edit.image_url, first.edit.in_stock),
        (Some(None), &None, &None, None)
    );
}

#[test]
fn any_other_file_reads_with_column_options() {
    let text = "Artikel;Bezeichnung;Gruppen;Preis;Status\n007;Tasse;Küche|Neu;4,50;B-Ware\n008;Topf;Küche;1.299,00;neu";
    let rejection = read(text.as_bytes(), &ReadOptions::default()).unwrap_err();
    assert_eq!(rejection.headers(), ["Artikel", "Bezeichnung", "Gruppen", "Preis", "Status"]);

    let mut options = with_columns(&[
        "id=artikel",
        "name=Bezeichnung",
        "category=Gruppen",
        "price=Preis",
        "published=",
    ]);
    options.category_separator = Some("|".into());
    let file = read(text.as_bytes(), &options).unwrap();
    assert_eq!(products(&file), ["007|Tasse|4.5", "008|Topf|1299"]);
    assert_eq!(categories(&file), ["Küche: 007 008", "Neu: 007"]);
    assert_eq!(
        file.source.notes,
        ["Columns not read: \"Status\". --column FIELD=HEADER reads one."]
    );
}
