// Numbers as the user's locale writes them. The app both writes and reads them that way.

const parts = new Intl.NumberFormat(undefined, { numberingSystem: "latn" }).formatToParts(123456.7);
const markOf = (type) => parts.find((part) => part.type === type)?.value;

const POINT = markOf("decimal");
const GROUP = markOf("group") ?? "";
const NAMES = { ",": "a comma", ".": "a point" };
const GROUPED = /^[1-9]\d{0,2}(_\d{2,3})*_\d{3}$/;

const wholes = new Intl.NumberFormat(undefined, { numberingSystem: "latn" });

/** A number or a BigInt, with its thousands marked. */
export const count = (number) => wholes.format(number).replace(/^\u200e?-/, "−");

/** "1234.50" becomes "1,234.50", or "1.234,50". */
export function written(decimal) {
  const [, sign, whole, fraction] = /^(-?)(\d+)\.?(\d*)$/.exec(decimal);
  return `${sign && "−"}${count(BigInt(whole))}${fraction && POINT}${fraction}`;
}

/** For an input, so with no thousands marks. */
export const typed = (decimal) => String(decimal).replace(".", POINT);

/**
 * What someone typed, as `{decimal}` in the API's spelling, or as the `{problem}` with it.
 * A phone's keypad may have only the other mark, so that is taken where it cannot mean thousands.
 */
export function read(text) {
  const plain = text.normalize("NFKC").trim().replace("−", "-");
  const [, sign, digits] = /^([-+]?)([\d.,'’\s]*\d[.,]?)$/.exec(plain) ?? [];
  if (!digits) return { problem: `must be a number, such as ${typed("12.5")}` };
  const spelt = (whole, fraction) => ({
    decimal: `${sign.replace("+", "")}${whole || 0}${fraction ? `.${fraction}` : ""}`,
  });

  const other = POINT === "." ? "," : ".";
  const marked = digits.replace(/['’\s]/g, "_").replaceAll(GROUP === other ? other : "_", "_");
  const [whole, fraction = "", ...more] = marked.split(POINT);
  if (!more.length && /^\d*$/.test(fraction) && (/^\d*$/.test(whole) || GROUPED.test(whole)))
    return spelt(whole.replaceAll("_", ""), fraction);

  const halves = digits.split(other);
  const isLoneMark = halves.length === 2 && halves.every((half) => /^\d*$/.test(half));
  const couldBeThousands = /^[1-9]\d*$/.test(halves[0]) && halves[1]?.length >= 3;
  if (isLoneMark && !couldBeThousands) return spelt(...halves);
  const mark = NAMES[digits.includes(other) ? other : more.length ? POINT : ""] ?? "a gap";
  return { problem: `has ${mark} where it is unclear; write it like ${written("1234.5")}` };
}
