-- Lines of coloured text, as the panel and virtual lines show them.
local text = require("agentd.text")

local M = {}

---Pieces of text, each with its highlight group.
---@class agentd.Line
---@field [integer] [string, string?]
---@field place? { path?: string, line: integer } In a diff, what it stands for in the new file.
---@field session? string In the list of runs, the one that it is about.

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
  AgentdSwitch = "PmenuSel",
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

---Returns the lines of a unified diff. It names its files only if there are several.
---@param diff string
---@return agentd.Line[]
function M.diff(diff)
  local colours = { ["+"] = "AgentdAdded", ["-"] = "AgentdRemoved", ["@"] = "AgentdFaint", ["\\"] = "AgentdFaint" }
  local named, files = ("\n" .. diff):gsub("\n%-%-%- ([^\n]*)\n%+%+%+ ([^\n]*)\n@@", function(old, new)
    return ("\n%s:\n@@"):format(new == "/dev/null" and old or new)
  end)
  local lines, place = {}, { line = 1 }
  for _, words in ipairs(text.lines(named:sub(2))) do
    local path = words:match("^([^ @\\+-].*):$")
    place = { path = path or place.path, line = tonumber(words:match("^@@ %-%S+ %+(%d+)")) or place.line }
    if not path or files > 1 then
      table.insert(lines, { { words:gsub("\t", "    "), path and "AgentdTitle" or colours[words:sub(1, 1)] } })
      lines[#lines].place = place
    end
    place = { path = place.path, line = place.line + (words:find("^[ +]") and 1 or 0) }
  end
  return lines
end

---Puts a margin before each line.
---@param lines agentd.Line[]
---@param margin string
---@param highlight? string
---@return agentd.Line[]
function M.indent(lines, margin, highlight)
  return vim.tbl_map(function(line)
    local indented = vim.list_extend({ { margin, highlight } }, line)
    indented.place = line.place
    return indented
  end, lines)
end

---Breaks lines to a width, between words if it can. Neovim does not wrap virtual lines.
---@param lines agentd.Line[] Each of one piece.
---@param cells integer
---@return agentd.Line[]
function M.wrap(lines, cells)
  local wrapped = {}
  for _, line in ipairs(lines) do
    local words, highlight, from = line[1][1]:gsub("\t", "    "), line[1][2], 1
    repeat
      -- A line may have megabytes. No row needs more bytes than this.
      local head = text.head(words:sub(from, from + 8 * cells), cells)
      head = from + #head <= #words and head:match("^(%s*%S.* )") or head
      table.insert(wrapped, { { head, highlight } })
      from = from + #head
    until from > #words or head == ""
  end
  return wrapped
end

---Colours a line of a buffer.
---@param buf integer
---@param namespace integer
---@param row integer
---@param line agentd.Line
function M.paint(buf, namespace, row, line)
  local column = 0
  for _, piece in ipairs(line) do
    if piece[2] then
      local options = { end_col = column + #piece[1], hl_group = piece[2], strict = false }
      vim.api.nvim_buf_set_extmark(buf, namespace, row, column, options)
    end
    column = column + #piece[1]
  end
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
