import { exact, isExact, isObject, type Json, type JsonObject, member, parse, textOf } from "../json";
import { readDuration, readInteger, readNumber, type Reading } from "./number";
import { pathOf, type Shape, typeMember } from "./shape";

export interface Problem {
  path: string;
  message: string;
}

/** unfinished stands in a draft for a date or a time of which only some parts are filled in. */
export const unfinished = "…";

/** readText says what the text in one box means. */
export function readText(shape: Shape, text: string): Reading<Json> {
  switch (shape.kind) {
    case "int":
    case "float":
    case "money": {
      const reading = (shape.kind === "int" ? readInteger : readNumber)(text);
      return reading.problem === undefined ? { value: exact(reading.value) } : reading;
    }
    case "date":
    case "time":
      return text === unfinished ? { problem: "Fill in every part of this, or clear it" } : { value: text };
    case "duration":
      return readDuration(text);
    case "json":
      try {
        return { value: parse(text) };
      } catch {
        return { problem: 'Enter JSON, with text in "quotes"' };
      }
    default:
      return { value: text };
  }
}

function below(a: string, b: string) {
  return /^-?\d+$/.test(a) && /^-?\d+$/.test(b) ? BigInt(a) < BigInt(b) : Number(a) < Number(b);
}

/** check reads one value of a draft, in which text that could not be read is kept as it was typed. */
export function check(shape: Shape, given: Json): Reading<Json> {
  const reading = typeof given === "string" && shape.kind !== "json" ? readText(shape, given) : { value: given };
  const { value } = reading;
  const [least, most, longest] = [shape.text("minimum"), shape.text("maximum"), shape.text("maxLength")];
  if (isExact(value) && least && below(value.rawJSON, least)) return { problem: `Enter ${least} or more` };
  if (isExact(value) && most && below(most, value.rawJSON)) return { problem: `Enter ${most} or less` };
  const length = typeof value === "string" ? Array.from(value).length : 0;
  if (longest && length > Number(longest)) return { problem: `Shorten this to ${longest} characters; it has ${length}` };
  return reading;
}

const asks: Record<string, string> = { choice: "Choose one", variant: "Choose one", file: "Add this" };

/** resultOf turns a draft into a result, and finds what can be found wrong with no network. Baton has the last word. */
export function resultOf(root: Shape, draft: JsonObject): { result: Json; problems: Problem[] } {
  const problems: Problem[] = [];

  function visit(shape: Shape, drafted: Json | undefined, path: string, required: boolean): Json | undefined {
    const given = drafted ?? shape.default;
    const refuse = (message: string) => void problems.push({ path, message });
    const { kind } = shape;
    if (given === undefined && !required) return undefined;
    if (kind === "list" || kind === "map") {
      const items = shape.items(given).map((item, i) => visit(shape.item, item ?? undefined, `${path}[${i}]`, true) ?? null);
      if (kind === "list") return items;
      const entries = new Map(items.map((entry) => [textOf(member(entry, "key")), member(entry, "value")]));
      if (entries.size < items.length) refuse("Give each a name of its own");
      return Object.fromEntries(entries);
    }
    if (kind === "point" || (kind === "object" && (given !== undefined || !tooDeep(path)))) {
      const fields = shape.fields.map((f) => [f.name, visit(f.shape, member(given, f.name), pathOf(path, f.name), f.required)] as const);
      // Members that the form does not know came from another app, and are passed on.
      const others = Object.entries(isObject(given) ? given : {}).filter(([name]) => !fields.some(([known]) => known === name));
      return Object.fromEntries([...others, ...fields]);
    }
    const variant = shape.variantOf(given);
    if (given === undefined || (kind === "variant" && !variant)) {
      refuse(asks[kind] ?? "Fill this in");
      return undefined;
    }
    if (variant) return visit(variant.shape, given, path, true);
    const { value, problem } = check(shape, given);
    if (problem) refuse(problem);
    return value;
  }

  return { result: root.kind === "object" ? (visit(root, draft, "", true) ?? {}) : draft, problems };
}

/** A required object unfolds by itself only so far, since it may require itself. */
export const tooDeep = (path: string) => path.split(".").length > 4;

/** switched returns a value as another subtype, with the fields that the two share. */
export function switched(value: Json | undefined, to: { name: string; shape: Shape }): JsonObject {
  return { [typeMember]: to.name, ...Object.fromEntries(to.shape.fields.map(({ name }) => [name, member(value, name)])) };
}
