// Makes up text, code, records and catalogs from a seed, so that each run has the same inputs and no two are alike.

const NOUNS =
  `account address agenda alert asset balance batch booking branch budget campaign cart channel cluster comment
contact contract coupon customer dashboard deployment device draft employee event export folder incident invoice issue job
ledger meeting message metric order package page payment pipeline policy product queue refund release report review
schedule shipment supplier task team ticket vendor warehouse webhook café größe 订单 請求書`.split(/\s+/);
const ASCII_NOUNS = NOUNS.filter((noun) => /^\w+$/.test(noun));
const VERBS = "get list find create update close assign merge export archive count sync check move copy".split(" ");
const JOINS = "the a of for with each that from when unless its every in and".split(" ");

export class Inputs {
  #state;

  /** @param {number} seed */
  constructor(seed) {
    this.#state = seed;
  }

  /** A whole number from 0 to `limit`, which is left out. It is Park and Miller's generator. @param {number} limit */
  below(limit) {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state % limit;
  }

  /** @template Item @param {Item[]} items */
  pick = (items) => items[this.below(items.length)];
  noun = () => this.pick(ASCII_NOUNS);
  /** @param {number} number Makes it unique. */
  name = (number) => `${this.pick(VERBS)}_${this.noun()}_${this.noun()}_${number}`;
  /** @param {number} number */
  address = (number) => `${this.noun()}.${number}@${this.noun()}.example`;
  sentence = () => `Please ${many(5 + this.below(15), () => this.pick(this.pick([NOUNS, VERBS, JOINS]))).join(" ")}.`;
  /** Its sentences have about 70 bytes each. @param {number} sentences */
  prose = (sentences) => many(sentences, () => this.sentence() + this.pick([" ", " ", "\n\n"])).join("");

  /** Its functions have five lines and about 200 bytes each. @param {number} functions */
  code = (functions) =>
    many(functions, (number) => {
      const body = `return ${this.noun()}.${this.pick(VERBS)}("${this.noun()}", ${this.below(1000)}) ?? legacy;`;
      return `// ${this.sentence()}\nexport function ${this.name(number)}(${this.noun()}) {\n  ${body}\n}\n\n`;
    }).join("");

  /** It has about 250 bytes as JSON. @param {number} id */
  record = (id) => ({
    id,
    title: this.sentence(),
    owner: { name: this.noun(), email: this.address(id) },
    url: `https://${this.noun()}.example/${this.noun()}/${id}?view=${this.noun()}`,
    total: this.below(100_000) / 100,
    tags: many(this.below(4), this.noun),
  });

  /** @param {number} number */
  tool = (number) => {
    const text = () => ({ type: "string", description: this.sentence() });
    const kinds = [
      text,
      text,
      () => ({ enum: [...new Set(many(5, this.noun))] }),
      () => ({ type: "array", items: text() }),
    ];
    const properties = Object.fromEntries(many(1 + this.below(8), () => [this.noun(), this.pick(kinds)()]));
    return {
      name: this.name(number),
      description: this.prose(1 + this.below(6)),
      inputSchema: { type: "object", properties },
      annotations: { readOnlyHint: this.below(2) === 0 },
    };
  };

  /** @param {number} number */
  resource = (number) => ({
    uri: `docs://${this.noun()}/${number}.md`,
    name: this.name(number),
    description: this.sentence(),
  });

  /** @param {number} number */
  prompt = (number) => ({ name: this.name(number), description: this.sentence(), arguments: [{ name: "topic" }] });
}

/** @template Item @param {number} count @param {(number: number) => Item} make */
export const many = (count, make) => Array.from({ length: count }, (_, number) => make(number));
