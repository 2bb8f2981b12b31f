use crate::names::{demangle, demangled_in, find_function, spoken};

#[test]
fn cpp_and_rust_names_have_a_short_and_a_full_form() {
    for (symbol, short, full) in [
        ("_Z3sumPKii", "sum", "sum(int const*, int)"),
        ("__Z3sumi", "sum", "sum(int)"),
        (
            "_ZNSt6vectorIiSaIiEE9push_backERKi",
            "std::vector<…>::push_back",
            "std::vector<int, std::allocator<int> >::push_back(int const&)",
        ),
        ("_ZN1AltERKS_", "A::operator<", "A::operator<(A const&)"),
        ("_ZN5words5count17h0123456789abcdefE", "words::count", "words::count"),
        ("_RINvNtC3std3mem8align_ofjEC3foo", "std::mem::align_of", "std::mem::align_of::<usize>"),
        ("_ZN3Vec13Iter$LT$T$GT$4next17h0123456789abcdefE", "Vec::Iter<…>::next", "Vec::Iter<T>::next"),
    ] {
        let name = demangle(symbol).unwrap();
        assert_eq!((&*name.short, &*name.full), (short, full));
    }
}

#[test]
fn other_names_stay_as_they_are() {
    for symbol in ["f", "i", "main", "_Z", "_Zé", "_R", "Rust", "_Z3a\nbv", ""] {
        assert_eq!(spoken(symbol), format!("@{symbol}"));
    }
}

#[test]
fn names_that_are_too_deep_or_expand_too_far_are_refused() {
    let doubling: String = (1..36)
        .map(|it| char::from_digit(it - 1, 36).unwrap().to_ascii_uppercase())
        .map(|it| format!("S_IS{it}_S{it}_E"))
        .collect();
    for symbol in [
        format!("_Z1f1pIiiE{doubling}"),
        format!("_Z1f{}i", "P".repeat(4000)),
        format!("_Z1fIX{}", "nw".repeat(40)),
    ] {
        assert_eq!(demangle(&symbol), None);
    }
}

#[test]
fn a_function_is_found_by_its_symbol_its_name_or_a_unique_part() {
    let symbols = ["main", "_ZN2ns3sumEi", "_Z8checksumi", "_Z4areai", "_Z4areadd"].map(String::from);
    for (wanted, symbol) in [
        ("@main", "main"),
        ("_Z4areai", "_Z4areai"),
        ("sum", "_ZN2ns3sumEi"),
        ("ns::sum(int)", "_ZN2ns3sumEi"),
        ("check", "_Z8checksumi"),
        ("area(double,double)", "_Z4areadd"),
    ] {
        assert_eq!(find_function(&symbols, wanted), Ok(symbol));
    }
    assert_eq!(find_function(&symbols, "nope").unwrap_err(), "defines no function @nope");
    assert_eq!(
        find_function(&symbols, "area").unwrap_err(),
        "defines 2 functions that `area` may mean:\n  @_Z4areai  area(int)\n  @_Z4areadd  area(double, double)"
    );
}

#[test]
fn symbols_are_demangled_within_a_sentence() {
    let text = r#"@main calls @_Z3sumi(i32 1), @"_ZN1a1b17h0123456789abcdefE" and @_Z3sumi. @"é@"#;
    assert_eq!(demangled_in(text), r#"@main calls @sum(i32 1), @a::b and @sum. @"é@"#);
}
