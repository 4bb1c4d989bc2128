-- Colours Markdown with Neovim's own parsers. Each message is parsed by itself, so that a
-- fence which the model leaves open cannot swallow what follows.
local M = {}

---Calls back with the extmarks for some rows of a text.
---@param source string
---@param first integer A row of the text, from 0.
---@param last integer The row after.
---@param mark fun(row: integer, column: integer, options: vim.api.keyset.set_extmark)
function M.marks(source, first, last, mark)
  local found, parser = pcall(vim.treesitter.get_string_parser, source, "markdown")
  if not found then
    return -- this Neovim was packaged without its parsers
  end
  parser:parse({ first, last })
  parser:for_each_tree(function(tree, language)
    local lang = language:lang()
    local query = vim.treesitter.query.get(lang, "highlights")
    if not query then
      return
    end
    for id, node, metadata in query:iter_captures(tree:root(), source, first, last) do
      local name = query.captures[id]
      local row, column, _, end_row, end_column = unpack(vim.treesitter.get_range(node, source, metadata[id]))
      local options = { end_row = end_row, end_col = end_column, hl_group = ("@%s.%s"):format(name, lang) }
      if metadata.conceal_lines then -- a fence: hiding its line would move the text as it is coloured
        options.hl_group = "AgentdFaint"
      elseif name == "markup.raw.block" then
        options.hl_group, options.hl_eol, options.priority = "AgentdCode", true, 1
      elseif node:parent() and node:parent():type() == "shortcut_link" then
        options = nil -- a[i] is no link
      else
        options.conceal = metadata.conceal or metadata[id] and metadata[id].conceal
      end
      if options and not name:find("^_") and not name:find("spell$") then
        mark(row, column, options)
      end
    end
  end)
end

return M
