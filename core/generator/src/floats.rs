//! Floating-point arithmetic whose results are exactly defined.

use crate::Generator;

const FLOAT_PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const FLOATS: [f64; 9] =
    [0.0, -0.0, 1.0, -2.5, 0.375, 4294967296.0, 9223372036854775808.0, f64::INFINITY, f64::NAN];

impl Generator {
    pub fn compare_floats(&mut self) -> String {
        let (predicate, ty) = (self.pick(&FLOAT_PREDICATES), self.pick(&["float", "double"]));
        value!(self, "fcmp {predicate} {ty} {}, {}", self.float(ty), self.float(ty))
    }

    fn float(&mut self, ty: &str) -> String {
        let bits = self.width();
        let instruction = match self.rng.u8(..8) {
            0 | 1 => return format!("{:#018X}", self.pick(&FLOATS).to_bits()),
            2..5 => format!("{} i{bits} {} to {ty}", self.pick(&["sitofp", "uitofp"]), self.int(bits)),
            5 => format!(
                "{} {ty} {}, {}",
                self.pick(&["fadd", "fsub", "fmul", "fdiv"]),
                self.float(ty),
                self.float(ty)
            ),
            6 if ty == "float" => format!("fptrunc double {} to float", self.float("double")),
            6 => format!("fpext float {} to double", self.float("float")),
            _ => format!("fneg {ty} {}", self.float(ty)),
        };
        value!(self, "{instruction}")
    }

    pub fn through_floats(&mut self, bits: u32) -> String {
        let (ty, suffix, width) = self.pick(&[("float", "f32", 32), ("double", "f64", 64)]);
        let (first, second) = (self.float(ty), self.float(ty));
        let name = self.pick(&["fabs", "sqrt", "maximum", "minimum", "maximumnum", "minimumnum"]);
        let args = [(ty, first.as_str()), (ty, second.as_str())];
        let value =
            self.intrinsic(ty, &format!("{name}.{suffix}"), &args[..if name.len() > 4 { 2 } else { 1 }]);
        // The bits of a NaN are not fixed.
        let is_nan = value!(self, "fcmp uno {ty} {value}, 0.0");
        let number = value!(self, "select i1 {is_nan}, {ty} 7.0, {ty} {value}");
        let name = value!(self, "bitcast {ty} {number} to i{width}");
        self.keep(name, width);
        let classes = (self.rng.u32(..256) << 2 | self.pick(&[0, 3])).to_string();
        let name = self.intrinsic("i1", &format!("is.fpclass.{suffix}"), &[(ty, &value), ("i32", &classes)]);
        self.keep(name, 1);
        let cast = self.pick(&["fptosi", "fptoui"]);
        self.intrinsic(&format!("i{bits}"), &format!("{cast}.sat.i{bits}.{suffix}"), &[(ty, &value)])
    }
}
