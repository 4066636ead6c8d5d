const ANSWERS = { Where: 'On Mill Street, "north".\nCome in.', What: "- tents\n- stoves", Who: "Ann does." };

module.exports = class {
  constructor(options) { this.suffix = options.config?.suffix ?? ""; }
  id() { return "shop"; }
  async callApi(prompt, { vars }) {
    const word = vars.question.split(" ")[0];
    if (word === "How") return { output: { left: 12, price: 1.5 } };
    if (word === "Is") return { error: "the model is overloaded" };
    return { output: (prompt.startsWith("[") ? "Well. " : "") + ANSWERS[word] + this.suffix };
  }
};
