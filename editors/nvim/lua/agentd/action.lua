-- What LSP's code actions lack in Neovim: a prompt, an end to Visual mode, and other servers' diagnostics.
local M = {}

---Calls back with some text, after asking for it if there is none.
---@param label string
---@param given string?
---@param use fun(prompt: string)
---@param suggestion? string What the user starts from.
function M.prompt(label, given, use, suggestion)
  ---@param prompt string?
  local function check(prompt)
    if prompt and vim.trim(prompt) ~= "" then
      use(prompt)
    end
  end
  if given then
    check(given)
  else
    vim.cmd.redraw() -- or the menu stays on the screen, and ends in a hit-enter prompt
    vim.ui.input({ prompt = label, default = suggestion }, check)
  end
end

---Sends a command that needs a prompt.
---@param client vim.lsp.Client
---@param name string
---@param label string
---@param argument table
function M.send(client, name, label, argument)
  M.prompt(label, argument.prompt, function(prompt)
    require("agentd.client").execute(client, name, vim.tbl_extend("force", argument, { prompt = prompt }))
  end)
end

---Carries out a code action. Like an operator, it uses up the selection.
---@param command lsp.Command
---@param context { client_id: integer }
local function carry_out(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local argument = command.arguments and command.arguments[1] or {} --[[@as table]]
  require("agentd.selection").leave()
  if command.command == "agentd.ask" then
    M.send(client, command.command, "Ask agent: ", argument)
  else
    require("agentd.client").execute(client, command.command, argument)
  end
end

---The commands of the server's code actions.
---@type table<string, fun(command: lsp.Command, context: table)>
M.commands = {}
for _, name in ipairs({ "ask", "plan", "fix", "dismiss", "explain", "test", "custom", "choose", "keep", "revert" }) do
  M.commands["agentd." .. name] = carry_out
end

---Neovim gives a server only its own diagnostics when it asks for code actions.
---Adding the rest here serves every menu, whichever plugin draws it.
---@param client vim.lsp.Client
function M.forward_diagnostics(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, ...)
    local buf = method == "textDocument/codeAction"
      and require("agentd.disk").buffer_of(vim.uri_to_fname(params.textDocument.uri))
    if buf then
      -- The tables may be on their way to other servers too.
      params = vim.deepcopy(params)
      params.context = params.context or {}
      params.context.diagnostics = require("agentd.selection").diagnostics(self, buf, params.range)
    end
    return request(self, method, params, ...)
  end
end

return M
