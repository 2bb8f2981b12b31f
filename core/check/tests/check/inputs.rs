//! The inputs that the checker makes up.

use passlens_check::{Checker, Options};
use passlens_interp::Input;

use crate::parse;

const IR: &str = "
@g = global ptr null
declare void @h()
define float @f(ptr %p, <2 x i8> %\"odd name\", float %0) {
  %v = load float, ptr %p
  ret float %v
}
define void @outside(ptr %p, i128 %n, {double, ptr} %s) {
  call void @h()
  %q = load ptr, ptr %p
  store ptr %q, ptr @g
  ret void
}";

#[test]
fn generated_inputs_read_back_as_they_were() {
    let module = parse(IR);
    for func in module.functions() {
        let side = (&module, func.id());
        let checker = Checker::new(side, side, Options::default()).unwrap();
        for round in 0..400 {
            let text = checker.generate(round).to_string();
            assert_eq!(Input::parse(&text, &module, func).unwrap().to_string(), text);
        }
    }
}
