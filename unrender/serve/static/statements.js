// Compares programs by their statements, for a language that has no editor of its own. A loop is one statement.

const statementsOf = (text) => text.split(/\n(?![ \t])/).filter((statement) => statement.trim());
const withoutComments = (statement) => statement.replace(/[ \t]*#[^'"\n]*$/gm, "");

function lacking(statements, others) {
  const rest = [...others];
  return statements.filter((statement) => !rest.includes(statement) || !rest.splice(rest.indexOf(statement), 1));
}

/** The statements that go and those that come, on the way from one program to another. */
export function statementChanges(from, to) {
  const [before, after] = [from, to].map(statementsOf);
  return { removed: lacking(before, after), added: lacking(after, before) };
}

/** The text with those changes, and with its edits and comments. */
export function withChanges(text, from, to) {
  if (text === from) return to;
  const { removed, added } = statementChanges(from, to);
  const [statements, order] = [text.split(/\n(?![ \t])/), statementsOf(to)];
  const placeOf = (wanted) => statements.findIndex((statement) => withoutComments(statement) === wanted);
  for (const index of removed.map(placeOf).filter((index) => index >= 0).sort((a, b) => b - a)) {
    statements.splice(index, 1, ...(statements[index].match(/#[^'"\n]*$/gm) ?? []));
  }
  for (const statement of added.filter((statement) => placeOf(statement) < 0)) {
    const next = order.slice(order.indexOf(statement) + 1).map(placeOf).find((index) => index >= 0);
    statements.splice(next ?? statements.length, 0, statement);
  }
  return statements.join("\n");
}
