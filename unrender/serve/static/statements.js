// Compares programs by their statements, for a language that has no editor of its own. A loop is one statement.

const statementsOf = (text) => text.split(/\n(?![ \t])/).filter((statement) => statement.trim());
const withoutComments = (statement) => statement.replace(/[ \t]*#[^'"\n]*$/gm, "");

function lacking(statements, others) {
  const rest = [...others];
  return statements.filter((statement) => !rest.includes(statement) || !rest.splice(rest.indexOf(statement), 1));
}

/** The statements that go and those that come, on the way from one program to another. */
function statementChanges(from, to) {
  const [before, after] = [from, to].map(statementsOf);
  return { removed: lacking(before, after), added: lacking(after, before) };
}

/** The text with those changes, and with its edits and comments. */
export function withChanges(text, from, to) {
  if (text === from) return to;
  const { removed, added } = statementChanges(from, to);
  const [statements, order] = [text.split(/\n(?![ \t])/), statementsOf(to)];
  const placeOf = (wanted) => statements.findIndex((statement) => withoutComments(statement) === wanted);
  for (const statement of removed) {
    const index = placeOf(statement);
    if (index >= 0) statements.splice(index, 1, ...(statements[index].match(/#[^'"\n]*$/gm) ?? []));
  }
  for (const statement of added.filter((statement) => placeOf(statement) < 0)) {
    const next = order.slice(order.indexOf(statement) + 1).map(placeOf).find((index) => index >= 0);
    statements.splice(next ?? statements.length, 0, statement);
  }
  return statements.join("\n");
}

/** The ways from the text to the other answers. They start at the answer nearest to it, so that two are never mixed. */
export function alternativesTo(text, found, answers) {
  const plain = withoutComments(text);
  const distance = (answer) => (answer === text ? -1 : Object.values(statementChanges(answer, plain)).flat().length);
  const from = answers.reduce((nearest, answer) => (distance(answer) < distance(nearest) ? answer : nearest), found);
  const ways = answers.map((answer, index) => ({ index, text: withChanges(text, from, answer), ...statementChanges(from, answer) }));
  return ways.filter((way) => way.text !== text);
}
