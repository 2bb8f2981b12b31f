//! Replays the inputs that once caused a panic or a hang. The extension of each names its reader.

use std::{fs, panic};

#[test]
fn no_input_that_was_found_panics() {
    let mut paths: Vec<_> = fs::read_dir("found").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths.retain(|path| {
        let reader = match path.extension().and_then(|extension| extension.to_str()) {
            Some("ll") => passlens_fuzz::ir,
            Some("paste") => passlens_fuzz::repair,
            Some("log") => passlens_fuzz::log,
            Some("pipeline") => passlens_fuzz::pipeline,
            Some("json") => passlens_fuzz::link,
            Some("toml") => passlens_fuzz::lesson,
            Some("py") => passlens_fuzz::script,
            Some("assignment") => passlens_fuzz::assignment,
            Some("submission") => passlens_fuzz::submission,
            _ => panic!("{} has no reader", path.display()),
        };
        panic::catch_unwind(|| reader(&fs::read(path).unwrap())).is_err()
    });
    assert!(paths.is_empty(), "{paths:#?}");
}
