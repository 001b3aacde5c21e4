type Part = Html | string | number | false | null | undefined | Part[];

/** Markup that is safe to send. */
export class Html {
  text: string;

  constructor(text: string) {
    this.text = text;
  }
}

function render(part: Part): string {
  if (part instanceof Html) return part.text;
  if (Array.isArray(part)) return part.map(render).join("");
  if (part === false) return "";
  return String(part ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes all that is put into it, since names and addresses are whatever the catalog holds. */
export const html = (strings: TemplateStringsArray, ...parts: Part[]) =>
  new Html(strings.map((text, nth) => text + render(parts[nth])).join(""));
