-- Lines of coloured text, as the panel and virtual lines show them.
local text = require("agentd.text")

local M = {}

---Pieces of text, each with its highlight group.
---@alias agentd.Line [string, string?][]

for name, link in pairs({
  AgentdUser = "Function",
  AgentdAgent = "String",
  AgentdTitle = "Title",
  AgentdTool = "Identifier",
  AgentdFaint = "Comment",
  AgentdDone = "DiagnosticOk",
  AgentdBusy = "DiagnosticInfo",
  AgentdWarning = "DiagnosticWarn",
  AgentdError = "DiagnosticError",
  AgentdKey = "Special",
  AgentdReference = "Underlined",
  AgentdCode = "CursorLine",
  AgentdAdded = "Added",
  AgentdRemoved = "Removed",
  AgentdHunkAdded = "DiffAdd",
  AgentdHunkRemoved = "DiffDelete",
}) do
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end

---@param s string
---@param highlight? string
---@return agentd.Line[]
function M.lines(s, highlight)
  return vim.tbl_map(function(line)
    return { { line, highlight } }
  end, text.lines(s))
end

---Returns the lines of a unified diff, without the names of its file.
---@param diff string
---@return agentd.Line[]
function M.diff(diff)
  local colours = { ["+"] = "AgentdAdded", ["-"] = "AgentdRemoved", ["@"] = "AgentdFaint", ["\\"] = "AgentdFaint" }
  return vim.tbl_map(function(line)
    return { { line:gsub("\t", "    "), colours[line:sub(1, 1)] } }
  end, text.lines((diff:gsub("^%-%-%- [^\n]*\n%+%+%+ [^\n]*\n", ""))))
end

---Puts a margin before each line.
---@param lines agentd.Line[]
---@param margin string
---@param highlight? string
---@return agentd.Line[]
function M.indent(lines, margin, highlight)
  return vim.tbl_map(function(line)
    return vim.list_extend({ { margin, highlight } }, line)
  end, lines)
end

---Breaks lines to a width, between words if it can. Neovim does not wrap virtual lines.
---@param lines agentd.Line[] Each of one piece.
---@param cells integer
---@return agentd.Line[]
function M.wrap(lines, cells)
  local wrapped = {}
  for _, line in ipairs(lines) do
    local rest, highlight = line[1][1]:gsub("\t", "    "), line[1][2]
    repeat
      local head = text.head(rest, math.max(cells, 2))
      head = head ~= rest and head:match("^(.*%S.* )") or head
      table.insert(wrapped, { { head, highlight } })
      rest = rest:sub(#head + 1)
    until rest == "" or head == ""
  end
  return wrapped
end

---@param line agentd.Line
---@return string
function M.plain(line)
  local s = ""
  for _, piece in ipairs(line) do
    s = s .. piece[1]
  end
  return s
end

return M
