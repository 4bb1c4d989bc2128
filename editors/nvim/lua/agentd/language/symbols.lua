-- Answers agentd/locations and agentd/rename by asking another language server.
local buffers = require("agentd.language.buffers")
local disk = require("agentd.disk")

local M = {}

local start_milliseconds, answer_milliseconds = 5000, 20000

---Returns a function that converts a position in a file from one server's encoding to another's.
---@param from string
---@param to string
---@return fun(uri: string, position: lsp.Position): lsp.Position
local function converter(from, to)
  local texts = {}
  return function(uri, position)
    if from == to then
      return position
    end
    if not texts[uri] then
      local path = vim.uri_to_fname(uri)
      local buf = disk.buffer_of(path)
      texts[uri] = buf and vim.api.nvim_buf_get_lines(buf, 0, -1, true)
        or vim.fn.filereadable(path) == 1 and vim.fn.readfile(path)
        or {}
    end
    local line = texts[uri][position.line + 1] or ""
    local byte = vim.str_byteindex(line, from, position.character, false)
    return { line = position.line, character = vim.str_utfindex(line, to, byte, false) }
  end
end

---Passes a request on. It raises an error whose message is for the model.
---@param agentd vim.lsp.Client
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@param at { uri: string, position: lsp.Position }
---@param params table
---@return any result
---@return fun(uri: string, range: lsp.Range): lsp.Range for_agentd Converts a range of the result.
local function ask(agentd, method, at, params)
  local buf, client = buffers.of(at.uri), nil
  buffers.await(buf and start_milliseconds or 0, function()
    client = buf
      and vim.iter(buffers.clients(buf)):find(function(candidate)
        return candidate:supports_method(method, buf)
      end)
    return client
  end)
  if not client then
    error("the editor has no language server that does this for the file", 0)
  end

  params.textDocument = { uri = at.uri }
  params.position = converter(agentd.offset_encoding, client.offset_encoding)(at.uri, at.position)
  local answer
  local _, id = client:request(method, params, function(err, result)
    answer = { err = err, result = result }
  end, buf)
  if not (id and buffers.await(answer_milliseconds, function()
    return answer
  end)) then
    client:cancel_request(id or 0)
    error(client.name .. " did not answer", 0)
  elseif answer.err then
    error(("%s: %s"):format(client.name, answer.err.message), 0)
  end
  local convert = converter(client.offset_encoding, agentd.offset_encoding)
  return answer.result or {},
    function(uri, range)
      return { start = convert(uri, range.start), ["end"] = convert(uri, range["end"]) }
    end
end

---@param agentd vim.lsp.Client
---@param params { kind: string, uri: string, position: lsp.Position }
---@return lsp.Location[]
function M.locations(agentd, params)
  local method = params.kind == "references" and "textDocument/references" or "textDocument/definition"
  local context = params.kind == "references" and { includeDeclaration = true } or nil
  local found, for_agentd = ask(agentd, method, params, { context = context })
  return vim.tbl_map(function(location)
    local uri = location.uri or location.targetUri
    return { uri = uri, range = for_agentd(uri, location.range or location.targetSelectionRange) }
  end, found.uri and { found } or found)
end

---Works out a rename, for the server to apply.
---@param agentd vim.lsp.Client
---@param params { uri: string, position: lsp.Position, newName: string }
---@return lsp.WorkspaceEdit
function M.rename(agentd, params)
  local edit, for_agentd = ask(agentd, "textDocument/rename", params, { newName = params.newName })
  local changes = vim.empty_dict()
  ---@param uri string
  ---@param edits lsp.TextEdit[]
  local function add(uri, edits)
    changes[uri] = changes[uri] or {}
    for _, one in ipairs(edits) do
      table.insert(changes[uri], { range = for_agentd(uri, one.range), newText = one.newText })
    end
  end
  for _, change in ipairs(edit.documentChanges or {}) do
    if change.kind then
      error("this rename would also move or create files, which cannot be done through the editor", 0)
    end
    add(change.textDocument.uri, change.edits)
  end
  for uri, edits in pairs(not edit.documentChanges and edit.changes or {}) do
    add(uri, edits)
  end
  return { changes = changes }
end

return M
