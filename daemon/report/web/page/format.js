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

/**
 * Returns the time of day, with the date unless that is today.
 * @type {(unixTime: number) => string}
 */
export function moment(unixTime) {
    const date = new Date(1000 * unixTime);
    if (date.toDateString() === new Date().toDateString()) return clock(unixTime);
    return `${date.toLocaleDateString('en-GB', {dateStyle: 'medium'})}, ${clock(unixTime)}`;
}

/**
 * Returns the first few names, and how many more there are.
 * @type {(names: string[]) => string}
 */
export function list(names) {
    const shown = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
    return shown.join(', ').replace(/, ([^,]*)$/, shown.length > 1 ? ' and $1' : '$&');
}
