-- What the server sends, where Neovim's own handling would block, or lose text.
local notice = require("agentd.notice")

---@type table<string, lsp.Handler>
local M = {}

---Returns a handler that passes a notification to a module, unless its server has gone.
---@param module string
---@return lsp.Handler
local function received_by(module)
  return function(_, params, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    if client then
      require(module).receive(client, params)
    end
  end
end

M["agentd/view"] = received_by("agentd.updates")
M["agentd/event"] = received_by("agentd.events")
M["agentd/runs"] = received_by("agentd.roster")

M["agentd/review"] = function(_, params, context)
  require("agentd.review").set(context.client_id, params.uri, params.hunks)
  if type(params.version) ~= "number" then
    require("agentd.language.buffers").announce(params.uri)
  end
end

---Returns a handler whose errors go to the server, for the model to read.
---@param module string
---@param name string
---@return lsp.Handler
local function language(module, name)
  return function(_, params, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    local answered, result = pcall(require("agentd.language." .. module)[name], client, params)
    if answered then
      return result
    end
    return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.RequestFailed, tostring(result))
  end
end

M["agentd/diagnostics"] = language("diagnostics", "answer")
M["agentd/locations"] = language("symbols", "locations")
M["agentd/rename"] = language("symbols", "rename")

M["workspace/applyEdit"] = function(_, params, context)
  return require("agentd.edit").apply(assert(vim.lsp.get_client_by_id(context.client_id)), params)
end

-- The answer to a command that came from a code action or a lens.
M["workspace/executeCommand"] = function(err, _, context)
  local client, server = vim.lsp.get_client_by_id(context.client_id), require("agentd.client")
  if err and client then
    server.failed(client, err, function()
      server.execute(client, context.params.command, vim.tbl_get(context.params, "arguments", 1))
    end)
  end
end

-- The server's diagnostics are the findings of a review, and the marks of its questions.
M["textDocument/publishDiagnostics"] = function(err, params, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  if not client then
    return
  end
  local findings, marks = {}, {}
  for _, diagnostic in ipairs(params.diagnostics) do
    table.insert(diagnostic.source == require("agentd.findings").source and findings or marks, diagnostic)
  end
  params.diagnostics = marks
  local namespace = vim.lsp.diagnostic.get_namespace(context.client_id)
  vim.diagnostic.config({ virtual_text = false, virtual_lines = false, underline = false }, namespace)
  local unnoticed = require("agentd.language.diagnostics").unnoticed
  unnoticed(vim.lsp.diagnostic.on_publish_diagnostics, err, params, context)
  unnoticed(require("agentd.findings").set, client, params.uri, findings)
  require("agentd.question").update()
end

M["window/showMessage"] = function(_, params)
  local tell = params.type <= vim.lsp.protocol.MessageType.Warning and notice.pin or notice.info
  tell(params.message)
end

-- The only request is the offer to resume.
---@async
M["window/showMessageRequest"] = function(_, params, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  return client and require("agentd.offer").receive(client, params) or vim.NIL
end

return M
