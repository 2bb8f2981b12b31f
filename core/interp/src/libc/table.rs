//! The library functions by name.

use super::Action::{self, Formats, Leaves, Returns};
use super::strings::{self, classify};
use super::{Library, format, heap, int, jumps, math, streams};
use crate::{Ending, Val};

const fn c(name: &'static str, prototype: &'static str, action: Action) -> Library {
    Library { name, prototype, action }
}

const NOTHING: Action = Returns(|_, _| Ok(Val::VOID));
const ABORT: Action = Leaves(|machine, _| machine.halt(Ending::Aborted));
const EXIT: Action = Leaves(|machine, args| machine.halt(Ending::Exited(machine.argument(args, 0)? as i32)));
const FIRST_SET: Action = Returns(|machine, args| {
    let word = machine.argument(args, 0)?;
    Ok(int(if word == 0 { 0 } else { word.trailing_zeros() + 1 }))
});
const MOVE: Action = Returns(|machine, args| machine.copy_bytes(args, true).map(|()| args[0].clone()));
const ABSOLUTE: Action = Formats(math::absolute);

pub(super) static FUNCTIONS: &[Library] = &[
    c("malloc", "pz", Returns(heap::malloc)),
    c("calloc", "pzz", Returns(heap::calloc)),
    c("realloc", "ppz", Returns(heap::realloc)),
    c("aligned_alloc", "pzz", Returns(heap::aligned_alloc)),
    c("strdup", "pp", Returns(heap::strdup)),
    c("free", "vp", Returns(heap::free)),
    c("_Znwm", "pz", Returns(heap::operator_new)),
    c("_Znam", "pz", Returns(heap::operator_new)),
    c("_Znwj", "pz", Returns(heap::operator_new)),
    c("_Znaj", "pz", Returns(heap::operator_new)),
    c("_ZdlPv", "vp", Returns(heap::free)),
    c("_ZdaPv", "vp", Returns(heap::free)),
    c("_ZdlPvm", "vpz", Returns(heap::free)),
    c("_ZdaPvm", "vpz", Returns(heap::free)),
    c("memcpy", "pppz", Returns(|machine, args| machine.copy_bytes(args, false).map(|()| args[0].clone()))),
    c("memmove", "pppz", MOVE),
    c("memset", "ppiz", Returns(|machine, args| strings::memset(machine, args).map(|()| args[0].clone()))),
    c("bzero", "vpz", Returns(strings::bzero)),
    c("memcmp", "ippz", Returns(strings::memcmp)),
    c("bcmp", "ippz", Returns(strings::bcmp)),
    c("memchr", "ppiz", Returns(strings::memchr)),
    c("strlen", "zp", Returns(strings::strlen)),
    c("strnlen", "zpz", Returns(strings::strlen)),
    c("strcmp", "ipp", Returns(strings::strcmp)),
    c("strncmp", "ippz", Returns(strings::strcmp)),
    c("strcpy", "ppp", Returns(|machine, args| strings::stpcpy(machine, args).map(|_| args[0].clone()))),
    c("stpcpy", "ppp", Returns(strings::stpcpy)),
    c("strncpy", "pppz", Returns(strings::strncpy)),
    c("strcat", "ppp", Returns(strings::strcat)),
    c("strncat", "pppz", Returns(strings::strcat)),
    c("strchr", "ppi", Returns(strings::strchr)),
    c("strrchr", "ppi", Returns(strings::strrchr)),
    c("strstr", "ppp", Returns(strings::strstr)),
    c("strspn", "zpp", Returns(|machine, args| strings::span(machine, args, true).map(super::size))),
    c("strcspn", "zpp", Returns(|machine, args| strings::span(machine, args, false).map(super::size))),
    c("strpbrk", "ppp", Returns(strings::strpbrk)),
    c("atoi", "ip", Returns(strings::atoi)),
    c("atol", "lp", Returns(strings::atoi)),
    c("atoll", "lp", Returns(strings::atoi)),
    c("isalpha", "ii", Returns(|machine, args| classify(machine, args, u8::is_ascii_alphabetic))),
    c("isalnum", "ii", Returns(|machine, args| classify(machine, args, u8::is_ascii_alphanumeric))),
    c("isdigit", "ii", Returns(|machine, args| classify(machine, args, u8::is_ascii_digit))),
    c("islower", "ii", Returns(|machine, args| classify(machine, args, u8::is_ascii_lowercase))),
    c("isupper", "ii", Returns(|machine, args| classify(machine, args, u8::is_ascii_uppercase))),
    c("isspace", "ii", Returns(|machine, args| classify(machine, args, strings::is_space))),
    c("tolower", "ii", Returns(|machine, args| strings::convert(machine, args, u8::to_ascii_lowercase))),
    c("toupper", "ii", Returns(|machine, args| strings::convert(machine, args, u8::to_ascii_uppercase))),
    c("printf", "ip.", Formats(format::printf)),
    c("fprintf", "ipp.", Formats(format::fprintf)),
    c("sprintf", "ipp.", Formats(format::sprintf)),
    c("snprintf", "ipzp.", Formats(format::snprintf)),
    c("vprintf", "ipp", Returns(format::vprintf)),
    c("vfprintf", "ippp", Returns(format::vfprintf)),
    c("vsnprintf", "ipzpp", Returns(format::vsnprintf)),
    c("puts", "ip", Returns(streams::puts)),
    c("fputs", "ipp", Returns(streams::fputs)),
    c("putchar", "ii", Returns(streams::putc)),
    c("putc", "iip", Returns(streams::putc)),
    c("fputc", "iip", Returns(streams::putc)),
    c("fwrite", "zpzzp", Returns(streams::fwrite)),
    c("fflush", "ip", NOTHING),
    c("abs", "ii", ABSOLUTE),
    c("labs", "ll", ABSOLUTE),
    c("llabs", "ll", ABSOLUTE),
    c("ffs", "ii", FIRST_SET),
    c("ffsl", "il", FIRST_SET),
    c("ffsll", "il", FIRST_SET),
    c("ldexp", "ddi", Formats(math::ldexp)),
    c("frexp", "ddp", Returns(math::frexp)),
    c("modf", "ddp", Returns(math::modf)),
    c("rand", "i", Returns(math::rand)),
    c("srand", "vi", Returns(math::srand)),
    c("pthread_self", "l", Returns(|_, _| Ok(int(1)))),
    c("pthread_self", "p", Returns(|_, _| Ok(int(1)))),
    c("exit", "vi", EXIT),
    c("_Exit", "vi", EXIT),
    c("_exit", "vi", EXIT),
    c("abort", "v", ABORT),
    c("__assert_fail", "vppip", Leaves(streams::assert_fail)),
    c("setjmp", "ip", Returns(jumps::setjmp)),
    c("_setjmp", "ip", Returns(jumps::setjmp)),
    c("longjmp", "vpi", Leaves(jumps::longjmp)),
    c("_longjmp", "vpi", Leaves(jumps::longjmp)),
    c("__cxa_allocate_exception", "pz", Returns(heap::operator_new)),
    c("__cxa_free_exception", "vp", Returns(heap::free)),
    c("__cxa_throw", "vppp", Leaves(jumps::throw)),
    c("__cxa_begin_catch", "pp", Returns(jumps::begin_catch)),
    c("__cxa_end_catch", "v", Returns(jumps::end_catch)),
    c("__cxa_rethrow", "v", Leaves(jumps::rethrow)),
    c("_ZSt9terminatev", "v", ABORT),
];

/// More functions of the standard libraries. An optimizer may know what they do, and we do not.
const UNMODELLED: &str = "atof bcopy fclose feof ferror fgetc fgets fls flsl flsll fopen fread fscanf getc getchar \
    getenv isascii memalign memccpy mempcpy memrchr posix_memalign qsort reallocf scanf sscanf stpncpy strcasecmp \
    strcoll strlcat strlcpy strncasecmp strndup strtod strtof strtok strtol strtoll strtoul strtoull toascii valloc \
    vsprintf wcslen";

/// Whether an optimizer may know more of a function than its attributes say.
pub(crate) fn is_unmodelled(name: &str) -> bool {
    UNMODELLED.split(' ').any(|known| known == name)
        || FUNCTIONS.iter().any(|library| library.name == name)
        || ["_Znw", "_Zna", "_Zdl", "_Zda", "objc_"].iter().any(|prefix| name.starts_with(prefix))
        || name.starts_with("__") && name.ends_with("_chk")
}
