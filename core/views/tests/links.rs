//! Links that have been given out must open for ever.

use std::rc::Rc;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use passlens_views::bookmark::Reference;
use passlens_views::clang::CSource;
use passlens_views::compare::Rival;
use passlens_views::link::{Link, LinkError, MAX_UNPACKED_BYTES};
use passlens_views::protocol::Kept;
use passlens_views::run::ForcedMove;
use passlens_views::{Document, Input, Item, Tab, View};

/// Made from the description in docs/links.md with another zlib. Never change it.
const VERSION_1: &str = "v1.eJx1kMFqwzAQRH9F7CUpuJCkhVKVQj-it7oERV6lItLKSOu0YPzvXdmpbz1JPM3sjmaELtkhIjHoETz1w3LJoKFD5wnVNflOvbntnRpbUiojL-hFtcNuh88tTS1BA70pBYv4IsZDxnMTvI3C_ZlSxmPqmRIhaM4DNuBSttiB_hjBDWTZJxKrE31h7EEfxEhFwjxNn1MDtqZi_BEA83a3rYdkWpbbFHsf6sA6fhLH1eN3Nf03vUPry8z3DbA5ybsJ3pT7glyqEAPejOMaRXCfOPjz11zTKSR7Af0gPCKbzrD5-18NZDJW1VrMrZAlwl5MAUtJdFzA4wpEyp4Dqle1ed_A9AuAGouw";

fn everything() -> Link {
    let input = Input {
        ir: "define void @f() {\n  ret void ; é\n}\n".into(),
        passes: "mem2reg,licm".into(),
        ignore_optnone: true,
        forced: vec![ForcedMove {
            function: "f".into(),
            step: Reference::Number(2),
            inst: Reference::Number(7),
        }],
        ..Input::default()
    };
    let view = View {
        function: Some("f".into()),
        step: Some(2),
        decision: Some(1),
        tab: Tab::Graph("alias-sets".into()),
        selection: Some(Item::Inst(7)),
        spotlight: Some(Item::Block(3)),
        metadata: true,
        compare: Some(Rival { passes: "licm".into(), step: Some(1) }),
        lesson_step: 4,
        ..View::default()
    };
    let c = Some(CSource { compiled: true, ..CSource::new("void f(void) {}\n") });
    Link::new(Document { input: Rc::new(input), c, ..Document::default() }, view)
        .with_lesson(Some("title = 'T'".into()))
}

fn fragment_of(json: &[u8]) -> String {
    format!("v1.{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json, 1)))
}

#[test]
fn version_1_opens() {
    assert_eq!(Link::from_fragment(VERSION_1), Ok(everything()));
}

#[test]
fn default_means_what_it_meant_when_the_link_was_made() {
    let link = Link::new(Document::new("", "function(default<O2>), dce"), View::default());
    assert_eq!(Link::from_json(link.to_json().as_bytes()).as_ref(), Ok(&link));
    let older = link.to_json().replace(passlens_views::pipeline::DEFAULT, "sroa,licm");
    assert_eq!(Link::from_json(older.as_bytes()).unwrap().document.input.passes, "function(sroa,licm), dce");
}

#[test]
fn a_link_that_does_not_say_means_the_default_of_the_first_release() {
    let json = br#"{"document":{"input":{"ir":"","passes":"default<O0>,default"}}}"#;
    assert_eq!(
        Link::from_json(json).unwrap().document.input.passes,
        "default<O0>,inferattrs,sroa,early-cse,simplifycfg,function-attrs,inline,sroa,sccp,instsimplify,\
         simplifycfg,loop-rotate,licm,gvn,gvn-hoist,dse,adce,simplifycfg,sink-invariant-load"
    );
}

#[test]
fn a_worker_rebuilds_a_text_from_what_has_changed() {
    let texts = ["", "aé", "aè", "éa", "ũa", "aaa", "aa", "abca"].map(Rc::<str>::from);
    for (old, new) in texts.iter().flat_map(|old| texts.iter().map(move |new| (old, new))) {
        let (kept, middle) = Kept::between(old, new);
        assert_eq!(kept.around(old, middle.into()).as_ref(), Some(new));
    }
}

#[test]
fn a_link_opens_as_it_was_made() {
    let url = everything().url("https://example.org/course/#old").unwrap();
    let fragment = url.strip_prefix("https://example.org/course/#").unwrap();
    assert_eq!(Link::from_fragment(fragment), Ok(everything()));
    assert_eq!(Link::from_fragment(&format!("{fragment}).")), Ok(everything()));
}

#[test]
fn missing_fields_have_defaults_and_unknown_ones_are_ignored() {
    let json = br#"{"document":{"input":{"ir":"x","passes":"y"}},"view":{"later":1},"later":2}"#;
    assert_eq!(
        Link::from_fragment(&fragment_of(json)),
        Ok(Link::new(Document::new("x", "y"), View::default()))
    );
}

#[test]
fn a_link_cut_anywhere_is_called_cut_off() {
    for length in "v1.".len()..VERSION_1.len() {
        assert_eq!(Link::from_fragment(&VERSION_1[..length]), Err(LinkError::CutOff), "at {length}");
    }
}

#[test]
fn other_fragments_are_told_apart() {
    assert_eq!(Link::from_fragment("v2.anything"), Err(LinkError::Newer(2)));
    assert_eq!(Link::from_fragment("section-3"), Err(LinkError::NotALink));
    assert!(matches!(Link::from_fragment(&fragment_of(b"[[[")), Err(LinkError::Unreadable(_))));
}

#[test]
fn a_link_that_unpacks_to_too_much_is_refused() {
    assert_eq!(
        Link::from_fragment(&fragment_of(&vec![b' '; MAX_UNPACKED_BYTES + 1])),
        Err(LinkError::TooLarge)
    );
}
