//! The table in which a personality routine looks up a return address, to find the landing pad and its clauses.

use passlens_ir::GlobalId;

use super::{Body, Emitter};
use crate::machine::{Inst, Label};

/// How a table spells an address: the DWARF encodings `indirect | pcrel | sdata4`, and `pcrel | sdata4`.
const THROUGH_SLOT: u8 = 0x9b;
const RELATIVE: u8 = 0x1b;
const OMITTED: u8 = 0xff;
const ULEB128: u8 = 1;

/// An `invoke`. The function's text is cut before and after each, so number `n` is stretch `2n + 1`.
pub struct Site {
    landing: Label,
    action: Option<u32>,
}

impl Emitter<'_> {
    /// The tables are read-only, so they point to a slot that the loader fills with the address.
    fn slot_for(&mut self, global: GlobalId) -> String {
        self.address_slots.insert(global);
        format!(".Lslot{}", global.as_u32())
    }

    pub(super) fn address_slots(&mut self) {
        for global in std::mem::take(&mut self.address_slots) {
            let (slot, name) = (global.as_u32(), self.symbols.reference(global).to_owned());
            self.directive(format_args!(".section\t.data.rel.ro,\"aw\",@progbits\n\t.p2align\t3"));
            self.text += &format!(".Lslot{slot}:\n\t.quad\t{name}\n");
        }
    }

    fn local(&self, body: Body, kind: &str) -> String {
        format!(".L{kind}{}_", self.function_numbers[body.func.id()])
    }

    fn cut(&mut self, body: Body, number: usize) {
        self.text += &format!("{}{number}:\n", self.local(body, "cut"));
    }

    pub(super) fn name_personality(&mut self, body: Body) {
        let Some(personality) = body.code.handlers.personality else { return };
        let (slot, table) = (self.slot_for(personality), self.local(body, "handlers"));
        self.directive(format_args!(".cfi_personality\t{THROUGH_SLOT}, {slot}"));
        self.directive(format_args!(".cfi_lsda\t{RELATIVE}, {table}"));
        self.cut(body, 0);
    }

    pub(super) fn open_site(&mut self, body: Body) {
        self.cut(body, 2 * self.sites.len() + 1);
    }

    pub(super) fn close_site(&mut self, body: Body, block: Label, invoke: &Inst) {
        let action = invoke.origin.and_then(|it| body.code.handlers.action_of_invoke.get(&it).copied());
        self.sites.push(Site { landing: body.code.blocks[block].successors[1].to, action });
        self.cut(body, 2 * self.sites.len());
    }

    /// This must directly follow the function's last instruction.
    pub(super) fn end_last_stretch(&mut self, body: Body) {
        if body.code.handlers.personality.is_some() {
            self.open_site(body);
        }
    }

    pub(super) fn exception_table(&mut self, body: Body) {
        let handlers = &body.code.handlers;
        if handlers.personality.is_none() {
            return;
        }
        let (table, action) = (self.local(body, "handlers"), self.local(body, "action"));
        self.text += &format!(
            "\t.section\t.gcc_except_table,\"a\",@progbits\n{table}:\n\t.byte\t{OMITTED}, {THROUGH_SLOT}\n\
             \t.uleb128\t{table}types-{table}header\n{table}header:\n\t.byte\t{ULEB128}\n\
             \t.uleb128\t{action}-{table}sites\n{table}sites:\n"
        );
        self.call_sites(body, &action);
        self.text += &format!("{action}:\n");
        for (number, selectors) in handlers.actions.iter().enumerate() {
            self.text += &format!("{action}{number}:\n");
            for (at, selector) in selectors.iter().enumerate() {
                // The second number is the distance to the next clause, or 0 after the last.
                self.directive(format_args!(".sleb128\t{selector}, {}", u8::from(at + 1 < selectors.len())));
            }
        }
        for info in handlers.types.iter().rev() {
            let entry = info.map_or("0".to_owned(), |info| self.slot_for(info) + "-.");
            self.directive(format_args!(".long\t{entry}"));
        }
        self.text += &format!("{table}types:\n");
        handlers.filters.iter().for_each(|number| self.directive(format_args!(".uleb128\t{number}")));
    }

    /// A call that no entry covers would end the program, so the stretches between the sites get one too.
    fn call_sites(&mut self, body: Body, actions: &str) {
        let (cut, sites) = (self.local(body, "cut"), std::mem::take(&mut self.sites));
        for stretch in 0..=2 * sites.len() {
            self.text += &format!("\t.uleb128\t{cut}{stretch}-{cut}0, {cut}{}-{cut}{stretch}, ", stretch + 1);
            let Some(site) = sites.get(stretch / 2).filter(|_| stretch % 2 == 1) else {
                self.text += "0, 0\n";
                continue;
            };
            self.label(body, site.landing);
            let action =
                site.action.map_or("0".to_owned(), |number| format!("{actions}{number}-{actions}+1"));
            self.text += &format!("-{cut}0, {action}\n");
        }
    }
}
