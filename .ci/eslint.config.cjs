// CommonJS, because only require() finds the tool cache through NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["assets/third_party/", "**/testdata/", "dist/", ".ci/"] },
  js.configs.recommended,
  {
    languageOptions: { sourceType: "module", globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-lines": ["error", 600],
      "max-lines-per-function": ["error", 80],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: build nodes instead.",
        })),
      ],
    },
  },
];
