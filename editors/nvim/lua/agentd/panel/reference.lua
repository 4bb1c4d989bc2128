-- Finds the file and the line that a place in the conversation refers to.
local styled = require("agentd.styled")

local M = {}

---@param words string Such as "main.go", "main.go:12:3" or "main.go#L12".
---@param root string
---@return string? path
---@return integer? line
local function resolve(words, root)
  local name, line = words:match("^(.-)[:#]L?(%d+)")
  name = name or words:gsub("[.,:;!?]+$", "")
  local path = vim.fn.isabsolutepath(name) == 1 and name or vim.fs.joinpath(root, name)
  local stat = vim.uv.fs_stat(path)
  if stat and stat.type == "file" then
    return path, tonumber(line)
  end
end

---Returns the line of the new file that a row of a diff stands for. From the call's own
---row, it is that of the first change.
---@param lines agentd.Line[]
---@param row integer From 1.
---@return integer
local function line_in_diff(lines, row)
  local line = 1
  for i = 2, #lines do
    local words = styled.plain(lines[i])
    local start = words:match("^  @@ %-%S+ %+(%d+)")
    line = tonumber(start) or line
    if i == row or row == 1 and words:find("^  [+-]") then
      break
    elseif not start and not words:find("^  [\\-]") then
      line = line + 1
    end
  end
  return line
end

---@param block agentd.Block
---@param row integer Of the block, from 1.
---@param column integer From 1.
---@param root string
---@return string? path
---@return integer line
function M.at(block, row, column, root)
  local call, line = block.entry.call, styled.plain(block.lines[row] or {})
  local names = {}
  -- Code spans, links and the user's context can hold spaces.
  for _, pattern in ipairs({ "()`([^`]+)`()", "()%b[]%(<?([^)>]+)>?%)()", "^()@ (.+)()", "()([^%s`'\"()<>%[%]*]+)()" }) do
    for from, name, to in line:gmatch(pattern) do
      names[#names + 1] = from <= column and column < to and name or nil
    end
  end
  if call then
    table.insert(names, call.diff and 1 or #names + 1, call.subject)
  end
  for _, name in ipairs(names) do
    local path, number = resolve(name, root)
    if path then
      return path, call and call.diff and line_in_diff(block.lines, row) or number or 1
    end
  end
  return nil, 0
end

return M
