root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2019}
rules:
  # The files share one scope, which only tsc sees whole.
  no-undef: "off"
  no-unused-vars: [error, {vars: local}]
  curly: error
  eqeqeq: error
  indent: [error, 2]
  max-len: [error, 120]
  no-restricted-properties: [error, {property: innerHTML, message: "Users' text must stay text."}]
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, double]
  semi: error
