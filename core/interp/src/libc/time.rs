//! `time.h`. A step takes a nanosecond, every run starts at the same moment, and the zone is UTC.

use passlens_ir::TypeId;

use super::specifier::Format;
use super::{Call, int, size};
use crate::Val;
use crate::ending::{Run, undefined, unsupported};

/// 2026-01-01 00:00:00.
const START: u64 = 1_767_225_600;
pub(super) const SECOND: u64 = 1_000_000_000;
const DAY: i64 = 86_400;
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
const MONTHS: &str = "January February March April May June July August September October November December";

/// The `int`s of a `struct tm`: second, minute, hour, day of the month, month from 0, year from 1900,
/// day of the week, day of the year, and whether it is summer time.
type Date = [i64; 9];

/// In nanoseconds, by the number of one of Linux's clocks.
fn now(call: &mut Call, clock: i32) -> Run<u64> {
    let (worked, slept) = (call.steps(), call.state().slept);
    match clock {
        0 | 5 => Ok((START * SECOND).saturating_add(worked).saturating_add(slept)),
        1 | 4 | 6 | 7 => Ok(worked.saturating_add(slept)),
        2 | 3 => Ok(worked),
        _ => unsupported!("clock number {clock}"),
    }
}

pub(super) fn clock(call: &mut Call) -> Run<Val> {
    Ok(Val::Word(call.steps() / 1000))
}

pub(super) fn time(call: &mut Call) -> Run<Val> {
    let seconds = Val::Word(now(call, 0)? / SECOND);
    call.optional(0).map_or(Ok(()), |target| call.store(target, 0, &seconds, call.long())).map(|()| seconds)
}

/// Stores seconds and their fraction, in units of so many nanoseconds, through an argument.
pub(super) fn store_time(call: &mut Call, clock: i32, index: usize, unit: u64) -> Run<Val> {
    let (now, second) = (now(call, clock)?, u64::from(call.long_bits() / 8));
    call.store(call.arg(index), 0, &Val::Word(now / SECOND), call.long())?;
    call.store(call.arg(index), second, &Val::Word(now % SECOND / unit), call.long()).map(|()| int(0))
}

pub(super) fn sleep(call: &mut Call, count: u64, unit: u64) -> Run<Val> {
    let slept = &mut call.state().slept;
    *slept = slept.saturating_add(count.saturating_mul(unit));
    Ok(int(0))
}

pub(super) fn nanosleep(call: &mut Call) -> Run<Val> {
    let seconds = call.load_word(call.arg(0), 0, call.long())?;
    let rest = call.load_word(call.arg(0), (call.long_bits() / 8).into(), call.long())?;
    sleep(call, seconds, SECOND).and_then(|_| sleep(call, rest, 1))
}

pub(super) fn difftime(call: &mut Call) -> Run<Val> {
    Ok(Val::Word((call.word(0)?.wrapping_sub(call.word(1)?) as i64 as f64).to_bits()))
}

/// The days from 1970 to the first of a month, which is counted from January 1900.
fn days_before(month: i64) -> i64 {
    // In a year that starts in March the leap day comes last.
    let (year, month) = (1900 + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

fn date_of(seconds: i64) -> Run<Date> {
    if seconds.unsigned_abs() > 1 << 55 {
        return unsupported!("a date that is {seconds} seconds from 1970");
    }
    let (days, time) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
    // Four centuries have 4,800 months and 146,097 days.
    let mut month = 70 * 12 + days * 4800 / 146_097 + 2;
    while days_before(month) > days {
        month -= 1;
    }
    let (day, year, weekday) =
        (days - days_before(month) + 1, month.div_euclid(12), (days + 4).rem_euclid(7));
    let yearday = days - days_before(12 * year);
    Ok([time % 60, time / 60 % 60, time / 3600, day, month - 12 * year, year, weekday, yearday, 0])
}

fn load_date(call: &mut Call, address: &Val) -> Run<Date> {
    let mut date = Date::default();
    for (offset, field) in (0..).step_by(4).zip(&mut date) {
        // A program sets only the fields that a function reads.
        *field =
            call.load(address, offset, TypeId::I32)?.word().map_or(i64::MIN, |word| (word as i32).into());
    }
    Ok(date)
}

fn fields<const N: usize>(date: &Date, indices: [usize; N]) -> Run<[i64; N]> {
    let fields = indices.map(|index| date[index]);
    if fields.contains(&i64::MIN) { undefined!("a field of a struct tm is not set") } else { Ok(fields) }
}

fn store_date(call: &mut Call, address: &Val, date: Date) -> Run<()> {
    if call.long_bits() != 64 {
        return unsupported!("struct tm on this target");
    }
    // Then come padding, the offset from UTC and the name of the zone.
    let numbers = date.into_iter().chain([0; 3]).flat_map(|field| (field as i32).to_le_bytes());
    call.write(address, &numbers.collect::<Vec<_>>())?;
    let zone = call.own_string(if call.name.starts_with("gm") { "GMT" } else { "UTC" })?;
    call.store(address, 48, &zone, TypeId::PTR)
}

pub(super) fn gmtime(call: &mut Call) -> Run<Val> {
    let date = date_of(call.load_word(call.arg(0), 0, call.long())? as i64)?;
    let target = if let Some(given) = call.optional(1) { given.clone() } else { call.own("tm", 56)?.0 };
    store_date(call, &target, date).map(|()| target)
}

pub(super) fn mktime(call: &mut Call) -> Run<Val> {
    let [second, minute, hour, day, month, year] =
        fields(&load_date(call, call.arg(0))?, [0, 1, 2, 3, 4, 5])?;
    let seconds = (days_before(12 * year + month) + day - 1) * DAY + 3600 * hour + 60 * minute + second;
    store_date(call, call.arg(0), date_of(seconds)?).map(|()| int(seconds))
}

fn written(mut format: Format, date: &Date) -> Run<Vec<u8>> {
    let field = |index| fields(date, [index]).map(|[field]| field);
    let name = |names: &'static str, index| Ok(names.split(' ').nth(field(index)? as usize).unwrap_or("???"));
    let short = |names, index| name(names, index).map(|name: &str| name[..3].to_owned());
    let two = |number: i64| format!("{number:02}");
    let mut text = Vec::new();
    while let Some(byte) = format.next() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let letter = format.letter();
        let parts = match letter {
            b'c' => "%a %b %e %T %Y",
            b'D' | b'x' => "%m/%d/%y",
            b'F' => "%Y-%m-%d",
            b'R' => "%H:%M",
            b'T' | b'X' => "%H:%M:%S",
            b'n' => "\n",
            b't' => "\t",
            b'z' => "+0000",
            _ => "",
        };
        let piece: Run<String> = match letter {
            _ if !parts.is_empty() => {
                text.extend(written(Format::from(parts), date)?);
                continue;
            }
            b'%' => Ok("%".into()),
            b'a' => short(WEEKDAYS, 6),
            b'A' => name(WEEKDAYS, 6).map(Into::into),
            b'b' | b'h' => short(MONTHS, 4),
            b'B' => name(MONTHS, 4).map(Into::into),
            b'd' => field(3).map(two),
            b'e' => field(3).map(|day| format!("{day:2}")),
            b'H' => field(2).map(two),
            b'I' => field(2).map(|hour| two((hour + 11) % 12 + 1)),
            b'j' => field(7).map(|day| format!("{:03}", day + 1)),
            b'm' => field(4).map(|month| two(month + 1)),
            b'M' => field(1).map(two),
            b'p' => field(2).map(|hour| if hour < 12 { "AM" } else { "PM" }.into()),
            b'S' => field(0).map(two),
            b'w' => field(6).map(|day| day.to_string()),
            b'y' => field(5).map(|year| two(year.rem_euclid(100))),
            b'Y' => field(5).map(|year| (year + 1900).to_string()),
            _ => unsupported!("the strftime conversion %{}", letter.escape_ascii()),
        };
        text.extend(piece?.bytes());
    }
    Ok(text)
}

pub(super) fn strftime(call: &mut Call) -> Run<Val> {
    let text = written(Format::of(call, 2)?, &load_date(call, call.arg(3))?)?;
    if text.len() as u64 >= call.word(1)? {
        return Ok(int(0));
    }
    call.write_string(call.arg(0), &text).map(|()| size(text.len()))
}

/// Also `ctime`, which is given seconds.
pub(super) fn asctime(call: &mut Call) -> Run<Val> {
    let date = match call.name {
        "ctime" => date_of(call.load_word(call.arg(0), 0, call.long())? as i64)?,
        _ => load_date(call, call.arg(0))?,
    };
    let (text, (buffer, _)) = (written(Format::from("%c\n"), &date)?, call.own("asctime", 128)?);
    call.write_string(&buffer, &text).map(|()| buffer)
}
