-- Describes code and its problems in the server's terms.
local M = {}

---A stretch of a buffer: rows and byte columns from 0, without its end.
---@alias agentd.Span [integer, integer, integer, integer]

---@param buf integer
---@param row integer
---@return string
local function line_at(buf, row)
  return vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
end

---@param first integer A line, from 1.
---@param last integer
---@return agentd.Span
local function whole_lines(first, last)
  return { first - 1, 0, last - 1, #line_at(0, last - 1) }
end

---@param from integer[] As from getpos().
---@param to integer[]
---@param kind string As from visualmode(). A block counts as its lines.
---@return agentd.Span
local function visual(from, to, kind)
  if kind ~= "v" then
    return whole_lines(math.min(from[2], to[2]), math.max(from[2], to[2]))
  end
  local parts = vim.fn.getregionpos(from, to, { type = "v", eol = true })
  local first, last = parts[1][1], parts[#parts][2] -- the last byte of the last character
  return { first[2] - 1, first[3] - 1, last[2] - 1, last[3] }
end

---Ends Visual mode, if Neovim is in it.
function M.leave()
  if vim.fn.mode():find("^[vV\22]") then
    vim.cmd("normal! \27")
  end
end

---Returns what a command was given in the current buffer, if anything.
---@param call vim.api.keyset.create_user_command.command_args
---@return agentd.Span?
function M.of_command(call)
  local mode = vim.fn.mode()
  if mode:find("^[vV\22]") then -- from a <Cmd> mapping
    local span = visual(vim.fn.getpos("v"), vim.fn.getpos("."), mode)
    M.leave()
    return span
  elseif call.range == 0 then
    return nil
  end
  -- A command learns only the lines of its range.
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  if call.range == 2 and from[2] == call.line1 and to[2] == call.line2 then
    return visual(from, to, vim.fn.visualmode())
  end
  return whole_lines(call.line1, call.line2)
end

---@return agentd.Span
function M.cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  return { row - 1, column, row - 1, column }
end

---@param client vim.lsp.Client
---@param buf integer
---@param span agentd.Span
---@return lsp.Range
function M.range(client, buf, span)
  ---@param row integer
  ---@param column integer
  ---@return lsp.Position
  local function position(row, column)
    return { line = row, character = vim.str_utfindex(line_at(buf, row), client.offset_encoding, column, false) }
  end
  return { start = position(span[1], span[2]), ["end"] = position(span[3], span[4]) }
end

---@param client vim.lsp.Client
---@param d vim.Diagnostic
---@return lsp.Range
function M.range_of(client, d)
  return M.range(client, d.bufnr, { d.lnum, math.max(d.col, 0), d.end_lnum, math.max(d.end_col, 0) })
end

---Returns the diagnostics on the lines of a range, from any server, linter or review. A question's mark is none.
---@param client vim.lsp.Client
---@param buf integer
---@param range lsp.Range
---@return lsp.Diagnostic[]
function M.diagnostics(client, buf, range)
  local found, own = {}, vim.lsp.diagnostic.get_namespace(client.id)
  for _, d in ipairs(vim.diagnostic.get(buf)) do
    if d.namespace ~= own and d.lnum <= range["end"].line and d.end_lnum >= range.start.line then
      table.insert(found, {
        range = M.range_of(client, d),
        severity = d.severity,
        source = d.source,
        message = d.message,
      })
    end
  end
  return found
end

return M
