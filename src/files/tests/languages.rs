use super::*;

/// All of WooCommerce's columns, under headers that no table knows.
#[test]
fn a_whole_woocommerce_export_reads_in_any_language() {
    let headers: Vec<_> = (0..41u8)
        .map(|column| {
            let unit = if (19..23).contains(&column) { " (cm)" } else { "" };
            format!("欄{}{unit}", char::from_u32(0x4e00 + u32::from(column)).unwrap())
        })
        .collect();
    let file = catalog(format!(
        r#"{},属性 1 の名前,属性 1 の値,属性 1 の表示,属性 1 のグローバル
10,variable,TEE,,Tee,1,0,visible,Soft,"<p>Soft; light</p>",,,taxable,,1,,,0,0,0.2,,,,1,,,,Tops,"new, cotton",,https://img.test/t.jpg,,,,,,,,,0,,Size,"S, M",1,1
11,variation,T-S,400638,Tee - S,1,0,visible,,,,,taxable,parent,1,4,,0,0,,,,,0,,19,24,,,,,,,TEE,,,,,,1,,Size,S,,1
12,variation,T-M,,Tee - M,1,0,visible,,,,,taxable,parent,0,0,,0,0,,,,,0,,,24,,,,,,,TEE,,,,,,2,,Size,M,,1
13,simple,,,Cap,-1,1,visible,,,,,taxable,,1,7,2,0,0,0.1,10,10,5,1,,,12,Hats,,small,,,,,,TEE,,,,0,,,,,"#,
        headers.join(",")
    ));
    assert_eq!(products(&file), ["TEE|Tee|19 was 24", "id:13|Cap|12|unpublished"]);
    assert_eq!(variants(&file, 0), ["T-S|Size=S|19", "T-M|Size=M|24|sold out"]);
    assert_eq!(categories(&file), ["Tops: TEE", "Hats: id:13"]);
    assert_eq!(file.products[0].tags, ["new", "cotton"]);
    assert_notes(&file, "told apart by their sequence");
}

#[test]
fn so_does_one_with_only_some_columns() {
    let file = catalog(
        r#"Identyfikator,Rodzaj,Kod,Nazwa,Opublikowano,Widoczność,W magazynie?,Zapas,Promocyjna,Cena,Kategorie,Nadrzędny,Pozycja
10,variable,TEE,Tee,1,visible,1,,,,"Tops, Sale",,0
11,variation,,Tee - S,1,visible,1,4,"19,9","24,9",,TEE,1
13,simple,BAG,Bag,1,hidden,0,0,,30,Sale,,0"#,
    );
    assert_eq!(products(&file), ["TEE|Tee|19.9 was 24.9", "BAG|Bag|30|sold out|unpublished"]);
    assert_eq!(categories(&file), ["Tops: TEE", "Sale: TEE BAG"]);
}

#[test]
fn known_headers_may_come_in_any_sequence() {
    let file = catalog(
        "Tarif régulier,Parent,Visibilité dans le catalogue,Nom,UGS,Type,ID
,,hidden,Tee,TEE,variable,1\n9,TEE,visible,Tee S,,variation,2",
    );
    assert_eq!(products(&file), ["TEE|Tee|9|unpublished"]);
}

#[test]
fn neither_a_quantity_nor_a_weight_is_taken_for_a_sale_price() {
    for header in ["Zapas", "Waga (kg)"] {
        let file = catalog(format!(
            "Nr,Rodzaj,Kod,Nazwa,Opublikowano,Widoczność,W magazynie?,{header},Cena,Grupy
13,simple,BAG,Bag,1,visible,1,4,30,Sale"
        ));
        assert_eq!(products(&file), ["BAG|Bag|30"], "{header}");
    }
}

#[test]
fn a_prestashop_list_marks_what_is_sold_out_in_any_language() {
    for headers in [
        "Image;Nom;Référence;Catégorie;Montant HT;Montant TTC;Quantité;État;Position",
        "Bild;Name;Artikel-Nr.;Kategorie;Preis (netto);Preis (brutto);Menge;Status;Position",
    ] {
        let file = catalog(format!(
            "Product ID;{headers}
1;https://img.test/1.jpg;Mug;m_1;Mugs;23.900000;28,68 €;300;0;
2;https://img.test/2.jpg;Cup;m_2;Mugs;10.000000;12,00 €;0;1;"
        ));
        assert_eq!(products(&file), ["1|Mug|28.68 EUR", "2|Cup|12 EUR|sold out"], "{headers}");
        assert_eq!(categories(&file), ["Mugs: 1 2"]);
        assert_notes(&file, "No column says what is published");
    }
}

#[test]
fn magento_visibilities() {
    for [listed, search, variant] in [
        ["Catalogue, recherche", "Rechercher", "Non visible individuellement"],
        ["Catálogo, Búsqueda", "Buscar", "No visible individualmente"],
        ["Catalogo, Ricerca", "Ricerca", "Non visibile singolarmente"],
        ["Catalogus, zoeken", "Zoeken", "Niet individueel zichtbaar"],
        ["Katalog", "Suche", "Nicht einzeln sichtbar"],
        ["4", "3", "1"],
    ] {
        let file = catalog(format!(
            "sku;attribute_set_code;visibility;configurable_variations
A;x;{listed};sku=C,size=S\nB;x;{search};\nC;x;{variant};\nD;x;{variant};"
        ));
        assert_eq!(products(&file), ["A||", "B|||unpublished", "D|||unpublished"], "{listed}");
    }
}

#[test]
fn yes_and_no() {
    for (yes, no) in [("ja", "nein"), ("Oui", "Non"), ("SÍ", "NO"), ("sim", "não"), ("tak", "nie")]
    {
        let file = catalog(format!("id,stock,published\na,{yes},{no}\nb,{no},{yes}"));
        assert_eq!(products(&file), ["a|||unpublished", "b|||sold out"], "{yes}");
    }
}
