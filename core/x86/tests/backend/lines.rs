//! The line table, as binutils read it back.

use std::process::Command;

use passlens_x86::Syntax;

const IR: &str = r#"
define i32 @twice(i32 %x) !dbg !3 {
  %sum = mul i32 %x, %x, !dbg !5
  ret i32 %sum, !dbg !6
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a \22b\22.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", file: !1, line: 4, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 5, column: 3, scope: !3)
!6 = !DILocation(line: 9, column: 1, scope: !7)
!7 = !DILexicalBlockFile(scope: !3, file: !8, discriminator: 0)
!8 = !DIFile(filename: "/include/end.h", directory: "/src")
"#;

#[test]
fn each_address_has_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("module.s"), folder.path().join("module.o"));
    for syntax in [Syntax::Att, Syntax::Intel] {
        std::fs::write(&source, crate::assembly(&crate::parse(IR), syntax)).unwrap();
        crate::succeed(Command::new("cc").arg("-c").arg(&source).arg("-o").arg(&object));
        let addresses = (0..16).map(|address| format!("{address:x}"));
        let found = crate::succeed(Command::new("addr2line").arg("-e").arg(&object).args(addresses));
        let mut places: Vec<_> = found.lines().filter(|line| line.starts_with('/')).collect();
        places.dedup();
        assert!(places.ends_with(&["/src/a \"b\".c:5", "/include/end.h:9"]), "{found}");
    }
}
