fn main() {
    let path = std::env::args().last().unwrap();
    let src = std::fs::read(&path).unwrap();
    let t = std::time::Instant::now();
    match passlens_ir::parse::parse_module(&src) {
        Ok(m) => { let p = t.elapsed(); passlens_ir::print::write_module(&m, &mut std::io::stdout().lock()).unwrap(); if std::env::var("T").is_ok() { eprintln!("parse {p:?} print {:?}", t.elapsed() - p) } std::mem::forget(m) }
        Err(e) => { eprintln!("{}", e.render(&path, &src)); std::process::exit(2) }
    }
}
