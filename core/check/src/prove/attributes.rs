//! The attributes and metadata that the encoding gives no meaning. The target may have only those that the source has.

use passlens_interp::allowed_access;
use passlens_ir::attributes::TypedAttr;
use passlens_ir::print::{attrs_to_string, constant_to_string};
use passlens_ir::{
    Attachments, Attr, AttrList, AttrSet, CallSite, Flag, Intrinsic, MdId, MdKind, MdOperand, Module,
};

/// How deep metadata is put into words.
const DEEPEST_NODE: usize = 12;

/// Whether it promises something that the encoding of calls, or of the function itself, does not check.
fn is_unmodelled(flag: Flag) -> bool {
    use Flag::*;
    matches!(
        flag,
        AllocAlign | AllocPtr | DeadOnReturn | DeadOnUnwind | NoAlias | NoCallback | NoCreateUndefOrPoison
    ) || matches!(flag, MustProgress | Naked | NoRecurse | Returned | Speculatable | Writable | NoFree)
}

fn is_abi(flag: Flag) -> bool {
    use Flag::*;
    matches!(flag, InReg | Nest | SignExt | ZeroExt | NoExt | SwiftAsync | SwiftError | SwiftSelf)
}

fn in_words(
    module: &Module,
    set: &AttrSet,
    has_flag: impl Fn(Flag) -> bool,
    has: impl Fn(&Attr) -> bool,
) -> Vec<String> {
    let alone = |attr: &Attr| {
        let mut alone = AttrSet::default();
        alone.insert(attr.clone());
        attrs_to_string(module, &alone)
    };
    let flags = set.flags().filter(|&flag| has_flag(flag)).map(|flag| <&str>::from(flag).to_owned());
    flags.chain(set.valued().iter().filter(|attr| has(attr)).map(alone)).collect()
}

/// Each with its position, such as `2 noalias`.
pub(super) fn unmodelled_claims(module: &Module, list: &AttrList) -> Vec<String> {
    let is_allocation = |attr: &Attr| matches!(attr, Attr::AllocKind(_) | Attr::AllocSize { .. });
    let of_function =
        in_words(module, &list.function, |flag| is_unmodelled(flag) && flag != Flag::NoFree, is_allocation);
    let of_values = [&list.ret].into_iter().chain(&list.params).enumerate().flat_map(|(position, set)| {
        let claims = in_words(module, set, is_unmodelled, |attr| matches!(attr, Attr::Other { .. }));
        claims.into_iter().map(move |claim| format!("{position} {claim}"))
    });
    of_function.into_iter().chain(of_values).collect()
}

/// Whether a call promises more than its callee's declaration, or is made in a way of its own.
///
/// What an intrinsic or a library function does is encoded with no regard to that.
pub(super) fn outdoes_declaration(module: &Module, site: &CallSite) -> bool {
    let ([own, declared], Some(callee)) = (site.attr_lists(), site.function) else { return false };
    let narrows = |index: usize| {
        let [own, declared] = site.param_attrs(index);
        !allowed_access([own; 2]).contains(allowed_access([declared; 2]))
            || own.typed(TypedAttr::ByVal).is_some()
    };
    // Only an allocator returns a pointer here that is `noalias`, and a new block is.
    let mut granted = unmodelled_claims(module, declared);
    granted.extend(site.intrinsic().is_none().then(|| "0 noalias".into()));
    site.memory() != declared.function.memory()
        || own.function.has(Flag::NoFree) && !declared.function.has(Flag::NoFree)
        || (0..site.args.len()).any(narrows)
        || unmodelled_claims(module, own).iter().any(|claim| !granted.contains(claim))
        || module[callee].as_function().map(|header| header.conv) != Some(site.call.conv)
        || site.bundles().next().is_some() && site.intrinsic() != Some(Intrinsic::Assume)
}

/// How the result and each argument are passed.
pub(super) fn abi(module: &Module, lists: &[&AttrList], count: usize) -> String {
    let is_typed = |attr: &Attr| matches!(attr, Attr::Typed(..));
    let at = |position: usize| {
        let mut set = AttrSet::default();
        lists
            .iter()
            .for_each(|list| set.extend(position.checked_sub(1).map_or(&list.ret, |it| list.param(it))));
        let is_copy = set.typed(TypedAttr::ByVal).is_some();
        in_words(module, &set, is_abi, |attr| is_typed(attr) || is_copy && matches!(attr, Attr::Align(_)))
            .join(" ")
    };
    (0..=count).map(at).collect::<Vec<_>>().join(",")
}

pub(super) fn abi_of(module: &Module, site: &CallSite) -> String {
    abi(module, &site.attr_lists(), site.args.len())
}

/// The contents of a node, which unlike its number mean the same in another module.
pub(super) fn node_in_words(module: &Module, node: MdId) -> String {
    fn write(module: &Module, node: MdId, depth: usize, out: &mut String) {
        out.push('{');
        for &operand in module.metadata[node].operands() {
            match operand {
                // A node that names itself, as a scope does, is like no other.
                MdOperand::Node(child) if child == node || depth == 0 || out.len() > 1 << 14 => {
                    *out += &format!("{child:?}")
                }
                MdOperand::Node(child) => write(module, child, depth - 1, out),
                MdOperand::String(text) => *out += &format!("{:?}", module.symbols.text(text)),
                MdOperand::Const(constant) => *out += &constant_to_string(module, constant),
                MdOperand::Null => {}
            }
            out.push(',');
        }
        out.push('}');
    }
    let mut text = String::new();
    write(module, node, DEEPEST_NODE, &mut text);
    text
}

/// The metadata of these kinds, in words.
pub(super) fn attachments_in_words(
    module: &Module,
    attachments: Attachments,
    kinds: &[MdKind],
) -> Vec<String> {
    let in_words =
        |&kind| Some(format!("{kind:?} {}", node_in_words(module, module.metadata.get(attachments, kind)?)));
    kinds.iter().filter_map(in_words).collect()
}

pub(super) const ALIASING: [MdKind; 5] =
    [MdKind::Tbaa, MdKind::AliasScope, MdKind::Noalias, MdKind::InvariantLoad, MdKind::InvariantGroup];

/// What the metadata of a call or an ordered access says of memory.
pub(super) fn metadata_claims(module: &Module, attachments: Attachments) -> Vec<String> {
    attachments_in_words(module, attachments, &ALIASING)
}
