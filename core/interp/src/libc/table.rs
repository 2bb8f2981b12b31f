//! The library functions by name.

use passlens_ir::Intrinsic;

use super::Action::{self, Returns, Steers};
use super::time::SECOND;
use super::{
    NULL, Needs, Next, classes, complex, ctype, errno, exceptions, fenv, format, heap, int, math, numbers,
    process, random, scan, size, sort, streams, strings, time,
};
use crate::{Ending, Val};

pub(super) struct Row {
    /// Separated by spaces.
    names: &'static str,
    /// In the letters of [`super::is_of_type`].
    pub prototype: &'static str,
    pub action: Action,
}

const fn c(names: &'static str, prototype: &'static str, action: Action) -> Row {
    Row { names, prototype, action }
}

const SUCCEEDS: Action = Returns(|_| Ok(int(0)));
const NEW: Action = Steers(heap::operator_new);
const DELETE: Action = Steers(heap::operator_delete);

static MEMORY: &[Row] = &[
    c("malloc", "pz", Returns(|call| heap::allocate(call, call.word(0)?, 1))),
    c("calloc", "pzz", Returns(|call| heap::allocate(call, call.word(0)?.saturating_mul(call.word(1)?), 1))),
    c("aligned_alloc memalign", "pzz", Returns(|call| heap::allocate(call, call.word(1)?, call.word(0)?))),
    c("posix_memalign", "ipzz", Returns(heap::posix_memalign)),
    c("realloc", "ppz", Returns(heap::realloc)),
    c("free __cxa_free_exception", "vp", Returns(|call| call.free(call.arg(0)))),
    c("strdup", "pp", Returns(heap::strdup)),
    c("strndup", "ppz", Returns(heap::strdup)),
    c("memcpy", "pppz", Returns(|call| strings::copy(call, false))),
    c("memmove", "pppz", Returns(|call| strings::copy(call, true))),
    c("mempcpy", "pppz", Returns(strings::mempcpy)),
    c("bcopy", "vppz", Returns(strings::bcopy)),
    c("memset", "ppiz", Returns(strings::memset)),
    c("bzero", "vpz", Returns(strings::bzero)),
    c("memcmp", "ippz", Returns(strings::memcmp)),
    c("bcmp", "ippz", Returns(strings::bcmp)),
    c("memchr", "ppiz", Returns(strings::memchr)),
    c("qsort", "vpzzp", Steers(sort::qsort)),
    c("bsearch", "pppzzp", Steers(sort::bsearch)),
];

static TEXT: &[Row] = &[
    c("strlen", "zp", Returns(strings::strlen)),
    c("strnlen", "zpz", Returns(strings::strlen)),
    c("strcmp strcoll strcasecmp", "ipp", Returns(strings::strcmp)),
    c("strncmp strncasecmp", "ippz", Returns(strings::strcmp)),
    c("strcpy", "ppp", Returns(|call| strings::stpcpy(call).map(|_| call.arg(0).clone()))),
    c("stpcpy", "ppp", Returns(strings::stpcpy)),
    c("strncpy", "pppz", Returns(strings::strncpy)),
    c("strcat", "ppp", Returns(strings::strcat)),
    c("strncat", "pppz", Returns(strings::strcat)),
    c("strchr index", "ppi", Returns(strings::strchr)),
    c("strrchr rindex", "ppi", Returns(strings::strrchr)),
    c("strstr", "ppp", Returns(strings::strstr)),
    c("strspn", "zpp", Returns(|call| strings::span(call, true).map(size))),
    c("strcspn", "zpp", Returns(|call| strings::span(call, false).map(size))),
    c("strpbrk", "ppp", Returns(strings::strpbrk)),
    c("strtok", "ppp", Returns(strings::strtok)),
    c("strtok_r", "pppp", Returns(strings::strtok)),
    c("strsep", "ppp", Returns(strings::strsep)),
    c("isalnum isalpha isblank iscntrl isdigit isgraph", "ii", Returns(ctype::classify)),
    c("islower isprint ispunct isspace isupper isxdigit", "ii", Returns(ctype::classify)),
    c("isascii", "ii", Returns(|call| Ok(int(call.word(0)? < 128)))),
    c("tolower toupper", "ii", Returns(ctype::convert)),
    c("__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc", "p", Returns(ctype::table)),
    c("atoi atol atoll", "lp", Returns(numbers::strtol)),
    c("strtol strtoll strtoul strtoull strtoimax strtoumax", "lppi", Returns(numbers::strtol)),
    c("atof", "dp", Returns(numbers::strtod)),
    c("strtod strtof strtold", "rpp", Returns(numbers::strtod)),
    c("sscanf", "ipp.", Returns(scan::sscanf)),
    c("vsscanf", "ippp", Returns(scan::sscanf)),
    c("sprintf", "ipp.", Returns(format::sprintf)),
    c("vsprintf", "ippp", Returns(format::sprintf)),
    c("snprintf", "ipzp.", Returns(format::snprintf)),
    c("vsnprintf", "ipzpp", Returns(format::snprintf)),
    c("asprintf", "ipp.", Returns(format::asprintf)),
    c("__errno_location", "p", Returns(|call| Ok(call.errno()))),
    c("strerror", "pi", Returns(errno::strerror)),
];

static OUTPUT: &[Row] = &[
    c("printf", "ip.", Returns(format::printf)),
    c("vprintf", "ipp", Returns(format::printf)),
    c("fprintf", "ipp.", Returns(format::fprintf)),
    c("vfprintf", "ippp", Returns(format::fprintf)),
    c("puts", "ip", Returns(streams::puts)),
    c("fputs", "ipp", Returns(streams::fputs)),
    c("putchar", "ii", Returns(streams::putc)),
    c("putc fputc", "iip", Returns(streams::putc)),
    c("fwrite", "zpzzp", Returns(streams::fwrite)),
    c("perror", "vp", Returns(errno::perror)),
    c("fflush", "ip", SUCCEEDS),
];

static ARITHMETIC: &[Row] = &[
    c("abs labs llabs imaxabs", "ll", Returns(math::absolute)),
    c("div", "lii", Returns(math::divide)),
    c("ldiv lldiv imaxdiv", "all", Returns(math::divide)),
    c("ffs ffsl ffsll", "il", Returns(math::first_set)),
    c("ldexp ldexpf scalbn scalbnf", "rri", Returns(|call| call.intrinsic(Intrinsic::Ldexp, call.operation))),
    c(
        "lround lroundf llround llroundf",
        "lr",
        Returns(|call| call.intrinsic(Intrinsic::Lround, call.operation)),
    ),
    c("lrint lrintf llrint llrintf", "lr", Returns(|call| call.intrinsic(Intrinsic::Lrint, call.operation))),
    c("frexp frexpf modf modff modfl", "rrp", Returns(math::split)),
    c("frexp modf", "ar", Returns(math::split)),
    c("__mulsc3 __muldc3 __mulxc3 __divsc3 __divdc3 __divxc3", "arrrr", Returns(complex::combine)),
    c("rand random", "l", Returns(random::rand)),
    c("srand srandom", "vi", Returns(random::srand)),
    c("drand48", "d", Returns(random::drand48)),
    c("lrand48", "l", Returns(random::drand48)),
    c("srand48", "vl", Returns(random::srand48)),
    c("difftime", "dll", Returns(time::difftime)),
];

static CONTROL: &[Row] = &[
    c("exit", "vi", Steers(|call| call.int(0).map(|status| process::exit(call, Ending::Exited(status))))),
    c("_Exit _exit", "vi", Steers(|call| Ok(Next::End(Ending::Exited(call.int(0)?))))),
    c("abort __cxa_pure_virtual __cxa_deleted_virtual", "v", Steers(process::abort)),
    c("__assert_fail", "vppip", Steers(process::assert_fail)),
    c("setjmp _setjmp", "ip", Returns(process::setjmp)),
    c("sigsetjmp __sigsetjmp", "ipi", Returns(process::setjmp)),
    c("longjmp _longjmp siglongjmp", "vpi", Steers(process::longjmp)),
    c("pthread_self", "l", Returns(|_| Ok(int(1)))),
    c("pthread_self", "p", Returns(|_| Ok(int(1)))),
];

static CPP: &[Row] = &[
    c("_Znwm _Znam _Znwj _Znaj", "pz", NEW),
    c("_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t", "pzp", NEW),
    c("_ZnwmSt11align_val_t _ZnamSt11align_val_t", "pzz", NEW),
    c("_ZdlPv _ZdaPv", "vp", DELETE),
    c("_ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t", "vpz", DELETE),
    c("_ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t", "vpzz", DELETE),
    c("__cxa_guard_acquire", "ip", Returns(|call| Ok(int(call.byte(call.arg(0), 0)? == 0)))),
    c("__cxa_guard_release", "vp", Returns(|call| call.write(call.arg(0), &[1]).map(|()| Val::VOID))),
    c("__cxa_guard_abort _ZNSt9exceptionD1Ev _ZNSt9exceptionD2Ev", "vp", SUCCEEDS),
    c("__cxa_allocate_exception", "pz", Returns(|call| call.allocate(call.word(0)?, 1))),
    c("__cxa_throw", "vppp", Steers(exceptions::throw)),
    c("__cxa_rethrow", "v", Steers(exceptions::rethrow)),
    c("__cxa_get_exception_ptr", "pp", Returns(exceptions::get_exception_ptr)),
    c("__cxa_begin_catch", "pp", Returns(|call| exceptions::enter_handler(call, call.arg(0)))),
    c("__cxa_end_catch", "v", Steers(exceptions::end_catch)),
    c("__cxa_bad_cast", "v", Steers(|call| exceptions::throw_standard(call, "St8bad_cast"))),
    c("__cxa_bad_typeid", "v", Steers(|call| exceptions::throw_standard(call, "St10bad_typeid"))),
    c("__cxa_call_unexpected", "vp", Steers(exceptions::terminate)),
    c("_ZSt9terminatev", "v", Steers(exceptions::terminate)),
    c("_ZSt18uncaught_exceptionv", "b", Returns(exceptions::uncaught)),
    c("_ZSt19uncaught_exceptionsv", "i", Returns(exceptions::uncaught)),
    c("__dynamic_cast", "ppppl", Returns(classes::dynamic_cast)),
];

static INPUT: &[Row] = &[
    c("scanf", "ip.", Returns(scan::scanf)),
    c("vscanf", "ipp", Returns(scan::scanf)),
    c("fscanf", "ipp.", Returns(scan::fscanf)),
    c("vfscanf", "ippp", Returns(scan::fscanf)),
    c("getchar", "i", Returns(streams::getc)),
    c("getc fgetc", "ip", Returns(streams::getc)),
    c("ungetc", "iip", Returns(streams::ungetc)),
    c("fgets", "ppip", Returns(streams::fgets)),
    c("gets", "pp", Returns(streams::gets)),
    c("getline", "lppp", Returns(streams::getline)),
    c("getdelim __getdelim", "lppip", Returns(streams::getline)),
    c("fread", "zpzzp", Returns(streams::fread)),
    c("read", "lipz", Returns(streams::read)),
    c("feof ferror", "ip", Returns(streams::indicator)),
    c("clearerr", "vp", Returns(streams::indicator)),
];

static PROCESS: &[Row] = &[
    c("atexit", "ip", Returns(process::atexit)),
    c("__cxa_atexit", "ippp", Returns(process::atexit)),
    c("_ZSt13set_terminatePFvvE", "pp", Returns(exceptions::set_terminate)),
    // A program that only includes <iostream> calls these.
    c("_ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev", "vp", SUCCEEDS),
    c("signal __sysv_signal", "pip", Returns(process::signal)),
    c("raise", "ii", Steers(process::raise)),
    c("sigaction", "iipp", Returns(process::sigaction)),
    c("sigemptyset", "ip", Returns(|call| call.write(call.arg(0), &[0; 8]).map(|()| int(0)))),
    c("llvm.eh.sjlj.setjmp", "ip", Returns(process::setjmp)),
    c("llvm.eh.sjlj.longjmp", "vp", Steers(process::longjmp)),
    c("llvm.frameaddress.p0", "pi", Returns(|call| call.frame_address(false))),
    c("fetestexcept", "ii", Returns(fenv::fetestexcept)),
    c("feclearexcept feraiseexcept", "ii", Returns(fenv::feclearexcept)),
    c("fegetround", "i", Returns(fenv::fegetround)),
    c("fesetround", "ii", Returns(fenv::fesetround)),
    c("llvm.returnaddress llvm.returnaddress.p0", "pi", Returns(|call| call.frame_address(true))),
    // The environment is empty, so the only locale is C.
    c("setlocale", "pip", Returns(ctype::setlocale)),
    c("wcslen", "zp", Returns(strings::wcslen)),
    c("getenv", "pp", Returns(|call| call.text(0).map(|_| NULL))),
    c("write", "lipz", Returns(streams::write)),
    c("setbuf", "vpp", SUCCEEDS),
    c("setvbuf", "ippiz", SUCCEEDS),
    c("clock", "l", Returns(time::clock)),
    c("time", "lp", Returns(time::time)),
    c("clock_gettime", "iip", Returns(|call| time::store_time(call, call.int(0)?, 1, 1))),
    c("gettimeofday", "ipp", Returns(|call| time::store_time(call, 0, 0, 1000))),
    c("timespec_get", "ipi", Returns(|call| time::store_time(call, 0, 0, 1).map(|_| int(1)))),
    c("sleep", "ii", Returns(|call| time::sleep(call, call.word(0)?, SECOND))),
    c("usleep", "ii", Returns(|call| time::sleep(call, call.word(0)?, 1000))),
    c("nanosleep", "ipp", Returns(time::nanosleep)),
    c("gmtime localtime", "pp", Returns(time::gmtime)),
    c("gmtime_r localtime_r", "ppp", Returns(time::gmtime)),
    c("mktime timegm", "lp", Returns(time::mktime)),
    c("asctime ctime", "pp", Returns(time::asctime)),
    c("strftime", "zpzpp", Returns(time::strftime)),
];

/// The rows for a name.
pub(super) fn rows(name: &str) -> impl Iterator<Item = (&'static Row, Needs)> {
    let own = [MEMORY, TEXT, OUTPUT, ARITHMETIC, CONTROL, CPP].map(|table| (table, Needs::Nothing));
    let tables = own.into_iter().chain([(INPUT, Needs::StandardInput), (PROCESS, Needs::Process)]);
    let rows = tables.flat_map(|(table, needs)| table.iter().map(move |row| (row, needs)));
    rows.filter(move |(row, _)| row.names.contains(name) && row.names.split(' ').any(|known| known == name))
}

/// More functions of the standard libraries. An optimizer may know what they do, and we do not.
const UNMODELLED: &str = "access chmod chown clearerr closedir ctermid fclose fdopen fgetpos fileno flockfile fls flsl \
    flsll fopen fopen64 fork fseek fseeko fsetpos fstat fstatvfs ftell ftello funlockfile getitimer getlogin_r getpwnam \
    gettimeofday htonl htons lchown lstat memccpy memrchr mkdir mktime ntohl ntohs open open64 opendir pclose popen pread \
    pwrite read readlink reallocarray reallocf realpath remove rename rewind rmdir setitimer stat statvfs stpncpy strlcat \
    strlcpy strtok_r strxfrm system times tmpfile toascii uname unlink unsetenv utime utimes valloc write";

/// Whether the name is that of a standard function, whose attributes and meaning an optimizer takes for granted.
pub fn is_standard(name: &str) -> bool {
    is_unmodelled(name) || rows(name).next().is_some() || super::math::has_math_name(name)
}

/// Whether an optimizer may know more of a function than its attributes say.
pub(crate) fn is_unmodelled(name: &str) -> bool {
    UNMODELLED.split(' ').any(|known| known == name)
        || rows(name).any(|(_, needs)| {
            needs != Needs::Process || matches!(name, "atexit" | "__cxa_atexit" | "getenv" | "wcslen")
        })
        || ["_Znw", "_Zna", "_Zdl", "_Zda", "objc_"].iter().any(|prefix| name.starts_with(prefix))
        || name.starts_with("__") && name.ends_with("_chk")
}
