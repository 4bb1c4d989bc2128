-- The findings of a review. They have a namespace of their own, because the server's other
-- diagnostics only mark its questions and are hidden, while these look as the user has set up.
local M = {}

M.source = "agentd review"

---@param client integer
---@return integer
local function namespace_of(client)
  return vim.api.nvim_create_namespace("agentd.findings." .. client)
end

---@param client vim.lsp.Client
---@param buf integer
---@param position lsp.Position
---@return integer
local function column_of(client, buf, position)
  local line = vim.api.nvim_buf_get_lines(buf, position.line, position.line + 1, false)[1]
  if not line then -- the file is not open
    return position.character
  end
  return vim.str_byteindex(line, client.offset_encoding, position.character, false)
end

---Replaces the findings in a file.
---@param client vim.lsp.Client
---@param uri string
---@param findings lsp.Diagnostic[]
function M.set(client, uri, findings)
  if not findings[1] and vim.fn.bufexists(vim.uri_to_fname(uri)) == 0 then
    return
  end
  local buf = vim.uri_to_bufnr(uri)
  local diagnostics = vim.tbl_map(function(finding)
    return {
      lnum = finding.range.start.line,
      col = column_of(client, buf, finding.range.start),
      end_lnum = finding.range["end"].line,
      end_col = column_of(client, buf, finding.range["end"]),
      severity = finding.severity,
      source = finding.source,
      message = require("agentd.text").visible(finding.message),
      user_data = { lsp = finding },
    }
  end, findings)
  vim.diagnostic.set(namespace_of(client.id), buf, diagnostics)
end

---@param client integer
function M.server_gone(client)
  if vim.v.exiting == vim.NIL then
    vim.diagnostic.reset(namespace_of(client))
  end
end

return M
