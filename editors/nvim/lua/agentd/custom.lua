-- The user's own commands, which the server reads from their files.
local server = require("agentd.client")
local text = require("agentd.text")

local M = {}

---Returns their names, for completion, which cannot wait for a server to start.
---@param prefix string
---@param builtins boolean Whether the built-in commands count too.
---@return string[]
local function names(prefix, builtins)
  local root = require("agentd.root").of(vim.api.nvim_get_current_buf())
  local client = vim.iter(vim.lsp.get_clients({ name = "agentd" })):find(function(candidate)
    return candidate.root_dir == root
  end)
  local params = { command = "agentd.commands", arguments = { { builtins = builtins } } }
  local answer = client and client:request_sync("workspace/executeCommand", params, 2000)
  return vim.tbl_map(function(command)
    return prefix .. command.name
  end, answer and answer.result or {})
end

---@return string[]
function M.names()
  return names("", false)
end

---@return string[]
function M.slash_names()
  return names("/", true)
end

---Runs the command that the prompt starts with, or else lets the user pick one.
---@param client vim.lsp.Client
---@param argument table
function M.run(client, argument)
  if argument.prompt then
    argument.name, argument.prompt = argument.prompt:match("^(%S+)%s*(.*)$")
    return server.execute(client, "agentd.custom", argument)
  end
  server.execute(client, "agentd.commands", nil, function(commands)
    if #commands == 0 then
      return require("agentd.notice").info("you have no commands yet. Each is a Markdown file in .agentd/commands")
    end
    vim.ui.select(commands, {
      prompt = "Command",
      kind = "agentd",
      format_item = function(command)
        return text.brief(text.join(": ", command.name, command.description), vim.o.columns - 8)
      end,
    }, function(picked)
      if picked then
        argument.name = picked.name
        server.execute(client, "agentd.custom", argument)
      end
    end)
  end)
end

return M
