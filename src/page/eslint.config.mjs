// The scripts share one global scope and are called from Rust, so undefined names are left to tsc.
const errors = [
  'array-callback-return', 'eqeqeq', 'no-constant-binary-expression', 'no-constant-condition', 'no-dupe-else-if',
  'no-dupe-keys', 'no-empty', 'no-eval', 'no-fallthrough', 'no-invalid-regexp', 'no-redeclare', 'no-self-assign',
  'no-self-compare', 'no-unreachable', 'no-unsafe-finally', 'no-unsafe-optional-chaining', 'no-useless-escape',
  'no-var', 'use-isnan', 'valid-typeof',
];

export default [{
  files: ['**/*.js'],
  languageOptions: { sourceType: 'script' },
  rules: {
    ...Object.fromEntries(errors.map(rule => [rule, 'error'])),
    'no-unused-vars': ['error', { vars: 'local' }],
  },
}];
