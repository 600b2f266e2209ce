const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("evie").get("baton"), args: ["lsp"] };
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "evie" }));
  client = new LanguageClient("evie", "Evie", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
