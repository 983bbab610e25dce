// Quantities as people read them, in the daemon's own units. What is not known is a dash.

export const DAY = 86400;
export const YEAR = 365.25 * DAY;
const UNKNOWN = '–';

/** @type {(value: number, digits: number) => string} */
export function significant(value, digits) {
    return value.toLocaleString('en', {maximumSignificantDigits: digits});
}

/** @type {(value: number) => string} */
export function count(value) {
    return value.toLocaleString('en');
}

/** @type {(value: number, noun: string) => string} */
export function counted(value, noun) {
    return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/**
 * Returns the power of 1,000 that suits a value, and its SI prefix.
 * @type {(value: number) => [number, string]}
 */
export function scale(value) {
    const prefixes = ['', 'k', 'M', 'G', 'T', 'P', 'E'];
    let power = 0;
    while (value / 1000 ** power >= 999.995 && power + 1 < prefixes.length) power++;
    return [1000 ** power, prefixes[power]];
}

/** @type {(hashesPerSecond: number) => string} */
export function rate(hashesPerSecond) {
    const [unit, prefix] = scale(hashesPerSecond);
    return `${(hashesPerSecond / unit).toFixed(prefix ? 2 : 0)} ${prefix}H/s`;
}

/** @type {(value: number) => string} */
function scientific(value) {
    const [digits, power] = value.toExponential(1).replace('+', '').split('e');
    return `${digits}\u00a0×\u00a010${power.replace(/./g, c => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(c)] ?? '⁻')}`;
}

/** @type {(value: number|null) => string} */
export function difficulty(value) {
    if (!value) return UNKNOWN;
    const [unit, prefix] = value < 9999.5 ? [1, ''] : scale(value);
    return value < 1e-4 ? scientific(value) : significant(value / unit, 4) + prefix;
}

/**
 * Returns a number to two digits, such as "1.9 million".
 * @type {(value: number) => string}
 */
export function roughly(value) {
    if (value >= 1e15) return scientific(value);
    const notation = value < 1e6 ? 'standard' : 'compact';
    return value.toLocaleString(
        'en', {notation, compactDisplay: 'long', maximumSignificantDigits: 2});
}

/**
 * Returns an expected amount of coins, which may be a tiny part of one.
 * @type {(value: number) => string}
 */
export function quantity(value) {
    return value && (value < 1e-6 || value >= 1e15) ? scientific(value) : significant(value, 3);
}

/**
 * Returns a sum of money. The daemon does not know its currency.
 * @type {(value: number) => string}
 */
export function price(value) {
    if (value >= 1e6) return roughly(value);
    if (value && value < 0.1) return quantity(value);
    return value.toLocaleString('en', {minimumFractionDigits: 2, maximumFractionDigits: 2});
}

/** @type {(seconds: number|null) => string} */
export function duration(seconds) {
    /** @type {[number, string][]} */
    const units = [[YEAR, 'years'], [DAY, 'days'], [3600, 'h'], [60, 'min']];
    if (seconds === null) return UNKNOWN;
    const [unit, name] =
        units.find(([size]) => seconds >= 2 * size) ?? (seconds < 1 ? [1e-3, 'ms'] : [1, 's']);
    return `${roughly(Math.max(0, seconds) / unit)} ${name}`;
}

/**
 * Returns a percentage, or odds where that would be under 1%. It never promises certainty.
 * @type {(probability: number) => string}
 */
export function chance(probability) {
    if (probability > 0.99) return 'over 99%';
    return probability < 0.01 ? `1 in ${roughly(1 / probability)}` :
                                `${significant(100 * probability, 2)}%`;
}

/** @type {(unixTime: number) => string} */
export function clock(unixTime) {
    return new Date(1000 * unixTime).toTimeString().slice(0, 'hh:mm:ss'.length);
}

/** @type {(unixTime: number) => string} */
export function date(unixTime) {
    const when = new Date(1000 * unixTime);
    const isOld = Math.abs(Date.now() - +when) > 1000 * YEAR / 2;
    return when.toLocaleDateString(
        'en-GB', {day: 'numeric', month: 'short', year: isOld ? 'numeric' : undefined});
}

/**
 * Returns the time of day, with the date unless that is today.
 * @type {(unixTime: number) => string}
 */
export function moment(unixTime) {
    const isToday = date(unixTime) === date(Date.now() / 1000);
    return isToday ? clock(unixTime) : `${date(unixTime)}, ${clock(unixTime)}`;
}

/**
 * Returns the same without the seconds.
 * @type {(unixTime: number) => string}
 */
export function roughMoment(unixTime) {
    return moment(unixTime).slice(0, -':ss'.length);
}

/**
 * Returns a range of time: a short one to the second, and a longer one with its date.
 * @type {(start: number, stop: number) => string}
 */
export function range(start, stop) {
    if (stop - start < 60) return `${moment(start)}–${clock(stop)}`;
    const [from, to] = [start, stop].map(time => clock(time).slice(0, 'hh:mm'.length));
    return `${date(start)}, ${from}–${to}`;
}

/**
 * Returns one of the daemon's amounts, such as "12345.5 BTC", with separators between thousands.
 * @type {(text: string) => string}
 */
export function amount(text) {
    return text.replace(/^\d+/, whole => BigInt(whole).toLocaleString('en'));
}

/**
 * Returns a line of the daemon's with a capital, unless it begins with a name such as "gpu0".
 * @type {(line: string) => string}
 */
export function capitalized(line) {
    return line.replace(/^[a-z]+[ ,]/, word => word[0].toUpperCase() + word.slice(1));
}

/**
 * Returns the first few names, and how many more there are.
 * @type {(names: string[]) => string}
 */
export function list(names) {
    const shown = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
    return shown.join(', ').replace(/, ([^,]*)$/, shown.length > 1 ? ' and $1' : '$&');
}
