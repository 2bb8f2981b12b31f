//! Alias sets and MemorySSA.

use super::*;

#[test]
fn alias_sets_show_their_members_and_joins() {
    Probe::new(SUM, "verify", "alias-sets").check(expect![[r#"
        %scale, 4 bytes [ref] in must alias, ref
            %k = load %scale
        %p, 4 bytes [ref] in may alias, mod/ref
            %x = load %p
          -may-> %sum, 4 bytes
        %sum, 4 bytes [mod] in may alias, mod/ref
            store %term, %sum
    "#]]);
}

#[test]
fn a_hoisted_load_leaves_the_sets_of_its_loop() {
    let probe = Probe::new(SUM, "licm", "alias-sets");
    let Choice::Within(Some(header)) = probe.scene(Extent::Whole).controls[0].options[1].0 else { panic!() };
    let scene = probe.with(|it| it.within = Some(header)).scene(Extent::Whole);
    let has_scale = |graph: &Graph| graph.nodes.iter().any(|node| node.title == "%scale, 4 bytes");
    assert_eq!(scene.graphs.iter().map(has_scale).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn two_members_tell_their_rule() {
    let sets = || Probe::new(SUM, "verify", "alias-sets");
    expect![[r#"
        Joined: %p and %sum may alias, since nothing shows that %a and %sum point into different objects.
        %p, 4 bytes: picked
        %sum, 4 bytes: picked
    "#]]
    .assert_eq(&sets().compare("%x =", "store"));
    expect![[r#"
        Apart: %scale and %sum do not alias, since the attributes of %scale promise that %sum does not lead to the same memory.
        %scale, 4 bytes: picked
        %sum, 4 bytes: picked
    "#]].assert_eq(&sets().compare("%k =", "store"));
}

#[test]
fn members_that_are_apart_name_what_links_them() {
    let ir = "@a = global i32 0\n@b = global i32 0\ndefine void @f(ptr %p) {
        store i32 1, ptr @a\n store i32 2, ptr @b\n store i32 3, ptr %p\n ret void\n}";
    expect![[r#"
        Apart: @a and @b do not alias, since @a and @b are different objects. They share a set all the same, through other members:
        @a and %p may alias, since nothing shows that @a and %p point into different objects
        %p and @b may alias, since nothing shows that %p and @b point into different objects
        @a, 4 bytes: picked
        %p, 4 bytes: link
        @b, 4 bytes: picked
    "#]].assert_eq(&Probe::new(ir, "verify", "alias-sets").compare("store i32 1", "store i32 2"));
}

#[test]
fn memory_ssa_joins_each_access_to_its_version() {
    Probe::new(SUM, "verify", "memoryssa").check(expect![[r#"
        liveOnEntry
          --> 2 = MemoryPhi
          --> MemoryUse(liveOnEntry)
          --> 3 = MemoryPhi
        2 = MemoryPhi in %loop in loop %loop
            liveOnEntry from %entry
            1 from %loop
          --> MemoryUse(2)
          --> 1 = MemoryDef(2)
        MemoryUse(liveOnEntry) in %loop in loop %loop
            %k = load %scale
        MemoryUse(2) in %loop in loop %loop
            %x = load %p
        1 = MemoryDef(2) in %loop in loop %loop
            store %term, %sum
          --> 2 = MemoryPhi (back)
          --> 3 = MemoryPhi
        3 = MemoryPhi in %done
            liveOnEntry from %entry
            1 from %loop
    "#]]);
    let nearest = Probe::new(SUM, "verify", "memoryssa").with(|it| it.nearest_def = true).after(None);
    let uses = nearest.nodes.iter().filter(|node| node.kind == NodeKind::Use);
    assert_eq!(uses.map(|node| &node.title).collect::<Vec<_>>(), ["MemoryUse(2)"; 2]);
}

#[test]
fn a_use_tells_the_walk_to_its_clobber() {
    let probe = Probe::new(SUM, "verify", "memoryssa");
    expect![[r#"
        The clobber of the load %k is liveOnEntry: nothing before it changes what it sees.
        2 = MemoryPhi: the walk follows each path into it
        1 = MemoryDef: the store to %sum does not interfere: the attributes of %scale promise that %sum does not lead to the same memory
        2 = MemoryPhi: the walk follows each path into it
        2 = MemoryPhi: no path into it holds a clobber, so the walk goes on above it
        liveOnEntry: memory as it was when the function was called
        liveOnEntry: 5. clobber
        2 = MemoryPhi: 1. fork
        MemoryUse(liveOnEntry): start
        1 = MemoryDef(2): 2. passed
    "#]].assert_eq(&probe.remark("%k ="));
    expect![[r#"
        The clobber of the load %x is 2 = MemoryPhi: the store to %sum lies on a path into it.
        2 = MemoryPhi: the walk follows each path into it
        1 = MemoryDef: the store to %sum may write it: they may alias, since nothing shows that %sum and %a point into different objects
        2 = MemoryPhi: 1. clobber
        MemoryUse(2): start
        1 = MemoryDef(2): 2. may write
    "#]]
    .assert_eq(&probe.remark("%x ="));
}
