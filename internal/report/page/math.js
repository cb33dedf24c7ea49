// @ts-check
// Typesets the LaTeX that questions and replies use, as MathML. It builds
// elements and text nodes, and never parses HTML, so no input becomes markup.
// A command that it does not know is shown as it was written.
"use strict";

/** @type {(pairs: string) => Map<string, string>} */
const lookup = (pairs) => new Map(pairs.trim().split(/\s+/).map((pair) => /** @type {[string, string]} */ (pair.split(/:(.*)/).slice(0, 2))));

const LETTERS = lookup(`alpha:α beta:β gamma:γ delta:δ epsilon:ϵ varepsilon:ε zeta:ζ eta:η theta:θ iota:ι kappa:κ lambda:λ mu:μ nu:ν xi:ξ
  pi:π rho:ρ sigma:σ tau:τ phi:ϕ varphi:φ chi:χ psi:ψ omega:ω Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Pi:Π Sigma:Σ Phi:Φ Psi:Ψ Omega:Ω
  infty:∞ ell:ℓ emptyset:∅ varnothing:∅ partial:∂ nabla:∇ angle:∠ triangle:△ square:□ degree:° %:% $:$ #:# &:& _:_`);
const OPERATORS = lookup(`times:× cdot:⋅ div:÷ pm:± mp:∓ le:≤ leq:≤ leqslant:≤ ge:≥ geq:≥ geqslant:≥ ne:≠ neq:≠ lt:< gt:> approx:≈ equiv:≡ sim:∼
  cong:≅ propto:∝ to:→ rightarrow:→ leftarrow:← Rightarrow:⇒ implies:⟹ iff:⟺ Leftrightarrow:⇔ mapsto:↦ in:∈ notin:∉ subset:⊂ subseteq:⊆
  cup:∪ cap:∩ setminus:∖ forall:∀ exists:∃ land:∧ lor:∨ wedge:∧ vee:∨ neg:¬ perp:⊥ parallel:∥ mid:∣ nmid:∤ circ:∘ ast:∗ star:⋆ oplus:⊕ otimes:⊗
  prime:′ dots:… ldots:… cdots:⋯ dotsm:⋯ dotsb:⋯ vdots:⋮ ddots:⋱ therefore:∴ sum:∑ prod:∏ int:∫ bigcup:⋃ bigcap:⋂ lfloor:⌊ rfloor:⌋
  lceil:⌈ rceil:⌉ langle:⟨ rangle:⟩ lvert:| rvert:| vert:| lbrace:{ rbrace:} {:{ }:} |:‖ colon:: bmod:mod mod:mod`);
const ACCENTS = lookup("overline:‾ bar:¯ hat:^ widehat:^ tilde:~ vec:→ overrightarrow:→ dot:˙");
const SPACES = lookup(",:0.17em ::0.22em ;:0.28em !:0 quad:1em qquad:2em");
const FENCES = lookup("pmatrix:() bmatrix:[] Bmatrix:{} vmatrix:|| cases:{");
const SETS = lookup("R:ℝ N:ℕ Z:ℤ Q:ℚ C:ℂ");
const FUNCTIONS = /^((arc)?(sin|cos|tan|cot|sec|csc)h?|log|ln|lg|exp|lim|max|min|gcd|lcm|det|deg|arg|sup|inf)$/;
const IGNORED = /^(displaystyle|textstyle|limits|nolimits|nonumber|hline|[bB]igg?[lr]?)$/;

/** @type {(tag: string, ...children: (Node | string)[]) => Element} */
function mathNode(tag, ...children) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  node.append(...children);
  return node;
}

/** @type {(node: Element, name: string, value: string) => Element} */
function withAttribute(node, name, value) {
  node.setAttribute(name, value);
  return node;
}

/** A Formula reads LaTeX from left to right. */
class Formula {
  /** @param {string} source */
  constructor(source) {
    /** @type {string[]} */
    this.tokens = source.match(/\\[a-zA-Z]+|\\[^]|\s+|[^]/gu) ?? [];
    this.at = 0;
  }

  /** @returns {string} the next token that is not white space, or "" at the end */
  peek() {
    while (this.tokens[this.at]?.trim() === "") this.at++;
    return this.tokens[this.at] ?? "";
  }

  /** @returns {string} */
  next() {
    const token = this.peek();
    this.at++;
    return token;
  }

  /** @param {string[]} ends @returns {Element} all up to one of ends, which stays unread */
  row(...ends) {
    const row = mathNode("mrow");
    while (this.peek() !== "" && !ends.includes(this.peek())) {
      const last = row.lastElementChild, item = this.scripted();
      const sign = item.textContent === "−" && last?.localName === "mo" && !/[)\]}!|′⌋⌉]/.test(last.textContent ?? "");
      row.append(sign ? withAttribute(item, "form", "prefix") : item);
    }
    return row;
  }

  /** @param {string} end @returns {Element} */
  group(end) {
    const row = this.row(end);
    this.next();
    return row;
  }

  /** @returns {Element} */
  scripted() {
    const limits = /^\\(sum|prod|lim|max|min|bigcup|bigcap)$/.test(this.peek());
    let base = ["^", "_"].includes(this.peek()) ? mathNode("mrow") : this.atom();
    while (/^mn$/.test(base.localName) && /^\d|^\.\d/.test(this.tokens.slice(this.at, this.at + 2).join(""))) base.append(this.next());
    /** @type {Record<string, Element>} */
    const scripts = {};
    while (["^", "_"].includes(this.peek()) && !scripts[this.peek()]) scripts[this.next()] = this.atom();
    const { _: below, "^": above } = scripts;
    if (below && above) base = mathNode(limits ? "munderover" : "msubsup", base, below, above);
    else if (below) base = mathNode(limits ? "munder" : "msub", base, below);
    else if (above) base = mathNode("msup", base, above);
    return base;
  }

  /** @returns {string} an argument as it was written */
  raw() {
    const first = this.next();
    if (first !== "{") return first;
    let text = "";
    for (let depth = 1; this.at < this.tokens.length; ) {
      const token = this.tokens[this.at++];
      depth += Number(token === "{") - Number(token === "}");
      if (depth === 0) break;
      text += token.replace(/^\\([^a-zA-Z])$/, "$1");
    }
    return text;
  }

  /** @param {string} token @returns {Element} */
  fence(token) {
    return mathNode("mo", token === "." ? "" : (OPERATORS.get(token.slice(1)) ?? token));
  }

  /** @returns {Element} */
  atom() {
    const token = this.next();
    if (token === "{") return this.group("}");
    if (token.length > 1 && token.startsWith("\\")) return this.command(token.slice(1));
    if (token === "~") return this.command(";");
    if (/\d/.test(token)) return mathNode("mn", token);
    if (/\p{L}/u.test(token)) return mathNode("mi", token);
    return withAttribute(mathNode("mo", { "-": "−", "'": "′", "*": "∗" }[token] ?? token), "stretchy", "false");
  }

  /** @param {string} name @returns {Element} */
  command(name) {
    const letter = LETTERS.get(name), operator = OPERATORS.get(name), accent = ACCENTS.get(name);
    const space = name.trim() === "" ? "0.28em" : SPACES.get(name);
    if (letter) return mathNode("mi", letter);
    if (operator) return withAttribute(mathNode("mo", operator), "stretchy", "false");
    if (accent) return withAttribute(mathNode("mover", this.atom(), mathNode("mo", accent)), "accent", "true");
    if (space) return withAttribute(mathNode("mspace"), "width", space);
    if (FUNCTIONS.test(name)) return withAttribute(withAttribute(mathNode("mo", name), "lspace", "0.1em"), "rspace", "0.17em");
    if (IGNORED.test(name)) return mathNode("mrow");
    if (/^[dtc]?frac$/.test(name)) return mathNode("mfrac", this.atom(), this.atom());
    if (/^(text(bf|it|rm)?|mbox|operatorname)$/.test(name)) return mathNode("mtext", this.raw().replace(/^ | $/g, "\u00a0"));
    if (/^(math(rm|bf|it|cal|sf)|boldsymbol)$/.test(name)) return this.atom();
    if (/^[dt]?binom$/.test(name)) {
      return mathNode("mrow", this.fence("("), withAttribute(mathNode("mfrac", this.atom(), this.atom()), "linethickness", "0"), this.fence(")"));
    }
    return this.construct(name);
  }

  /** @param {string} name @returns {Element} */
  construct(name) {
    switch (name) {
      case "boxed":
      case "fbox":
        return withAttribute(mathNode("mrow", this.atom()), "class", "boxed");
      case "phantom":
        return mathNode("mphantom", this.atom());
      case "mathbb": {
        const set = this.raw();
        return mathNode("mi", SETS.get(set) ?? set);
      }
      case "pmod":
        return mathNode("mrow", mathNode("mtext", "\u00a0(mod\u00a0"), this.atom(), mathNode("mtext", ")"));
      case "sqrt": {
        const index = this.peek() === "[" && this.next() && this.group("]");
        return index ? mathNode("mroot", this.atom(), index) : mathNode("msqrt", this.atom());
      }
      case "left":
        return mathNode("mrow", this.fence(this.next()), this.group("\\right"), this.fence(this.next()));
      case "begin":
        return this.table(this.raw());
    }
    const written = "\\" + name;
    return mathNode("mtext", this.peek() === "{" ? `${written}{${this.raw()}}` : written);
  }

  /** @param {string} kind @returns {Element} */
  table(kind) {
    if (kind === "array" || kind === "tabular") this.raw();
    const table = mathNode("mtable");
    for (let end = "\\\\"; end === "\\\\" || end === "&"; end = this.next()) {
      if (end === "\\\\") table.append(mathNode("mtr"));
      table.lastElementChild?.append(mathNode("mtd", this.row("&", "\\\\", "\\end")));
    }
    this.raw();
    const [open = ".", close = "."] = FENCES.get(kind) ?? "";
    return mathNode("mrow", this.fence(open), table, this.fence(close));
  }
}

/** @type {(source: string, written: string, block: boolean) => Node} */
function typeset(source, written, block) {
  try {
    const math = mathNode("math", new Formula(source).row());
    return block ? withAttribute(math, "display", "block") : math;
  } catch {
    return document.createTextNode(written); // nested too deeply
  }
}

// A dollar sign opens a formula only as in Pandoc, so that "$5 and $10" is money.
const FORMULA = new RegExp(
  [
    /\$\$([^]{1,4000}?)\$\$\n?|\\\[([^]{1,4000}?)\\\]\n?/,
    /(\\begin\{(?:align|equation|gather)\*?\}[^]{1,4000}?\\end\{\w+\*?\})/,
    /\\\(([^]{1,2000}?)\\\)|(?<!\\)\$(?!\s)((?:\\.|[^$\\\n]){1,1000}?)(?<!\s)\$(?!\d)/,
    /(\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){1,500}\})/,
  ].map((part) => part.source).join("|"),
  "g",
);

/** @type {(text: string) => Node} Returns a text with its formulas typeset. */
function withMath(text) {
  const out = document.createDocumentFragment();
  let from = 0;
  for (const found of text.matchAll(FORMULA)) {
    const which = found.findIndex((part, i) => i > 0 && part !== undefined);
    out.append(text.slice(from, found.index), typeset(found[which], found[0], which <= 3));
    from = found.index + found[0].length;
  }
  out.append(text.slice(from));
  return out;
}

/** @type {(answer: string) => Node} An answer is a formula without delimiters, or else text. */
function answerWithMath(answer) {
  return /\\[a-zA-Z]|\^/.test(answer) && !/\$|\\\(/.test(answer) && answer.length < 500 ? typeset(answer, answer, false) : withMath(answer);
}
