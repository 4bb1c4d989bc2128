-- Makes text from a model or a file fit to be shown.
local M = {}

---Spells out the characters that could steer a terminal, or make the text read
---other than it is. Tabs and line breaks stay.
---@param s string
---@return string
function M.visible(s)
  s = s:gsub("\r\n", "\n"):gsub("[%z\1-\8\11-\31\127]", function(control)
    return ("\\x%02x"):format(control:byte())
  end)
  -- C1 controls, and the overrides and isolates of writing direction.
  for _, pattern in ipairs({ "\194[\128-\159]", "\226\128[\170-\174]", "\226\129[\166-\169]" }) do
    s = s:gsub(pattern, function(char)
      return ("\\u%04x"):format(vim.fn.char2nr(char))
    end)
  end
  return s
end

---@param s string
---@return string[]
function M.lines(s)
  return vim.split(M.visible(s):gsub("\n+$", ""), "\n", { plain = true })
end

---Returns as much of the start of a line as fits in so many cells.
---@param line string
---@param cells integer
---@return string
function M.head(line, cells)
  if #line <= cells then
    return line
  end
  line = vim.fn.strcharpart(line, 0, cells, true)
  while line ~= "" and vim.api.nvim_strwidth(line) > cells do
    line = vim.fn.slice(line, 0, -1)
  end
  return line
end

---Returns s on one line of at most so many cells.
---@param s string
---@param cells number
---@return string
function M.brief(s, cells)
  local line = vim.trim((M.visible(s):gsub("%s+", " ")))
  return M.head(line, cells) == line and line or M.head(line, cells - 1) .. "…"
end

---Returns the end of s on one line of at most so many cells. It costs no more for a long s.
---@param s string
---@param cells integer
---@return string
function M.latest(s, cells)
  local ending = s:sub(-8 * cells):gsub("^[\128-\191]+", "") -- the cut may fall in a character
  local line = M.brief(ending, math.huge)
  if #ending == #s and vim.api.nvim_strwidth(line) <= cells then
    return line
  end
  line = vim.fn.slice(line, -cells)
  while line ~= "" and vim.api.nvim_strwidth(line) >= cells do
    line = vim.fn.slice(line, 1)
  end
  return "…" .. line
end

---Returns s as plain text in the format of 'statusline'.
---@param s string
---@return string
function M.for_bar(s)
  return (M.brief(s, 200):gsub("%%", "%%%%"))
end

---@param n integer
---@param noun string
---@return string
function M.count(n, noun)
  return ("%d %s%s"):format(n, noun, n == 1 and "" or "s")
end

---Joins the parts that there are.
---@param separator string
---@param ... string|false|nil
---@return string
function M.join(separator, ...)
  local parts = {}
  for i = 1, select("#", ...) do
    local part = select(i, ...)
    parts[#parts + 1] = part ~= "" and part or nil
  end
  return table.concat(parts, separator)
end

return M
