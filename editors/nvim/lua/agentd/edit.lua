-- Applies the agent's edits to buffers.
local disk = require("agentd.disk")
local notice = require("agentd.notice")

local M = {}

---Ends the buffer's current undo step, even in the middle of an insertion.
---@param buf integer
local function break_undo(buf)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---Neovim leaves a blank line after text that ends the document with a line break
---of its own, so that break is left to 'endofline'.
---@param buf integer
---@param edit lsp.TextEdit
---@param encoding string
local function fit_to_end(buf, edit, encoding)
  local count, finish = vim.api.nvim_buf_line_count(buf), edit.range["end"]
  local last = vim.api.nvim_buf_get_lines(buf, -2, -1, true)[1]
  local appends = edit.range.start.line >= count
  local ends_open_line = not vim.bo[buf].endofline
    and finish.line == count - 1
    and finish.character >= vim.str_utfindex(last, encoding)
  if appends or ends_open_line then
    edit.newText = edit.newText:gsub("\r?\n$", "")
  end
end

---@param client vim.lsp.Client
---@param change lsp.TextDocumentEdit
---@param exact boolean? It takes a change back, so no formatter may touch it.
---@return string? refusal
---@return integer? saved The version that is on disk now.
local function edit_text(client, change, exact)
  local buf = disk.buffer_of(vim.uri_to_fname(change.textDocument.uri))
  if not buf then
    return "the document is not open"
  elseif not vim.bo[buf].modifiable then
    return "the buffer is not modifiable"
  end
  -- A reload changes the version, and the server then makes its edit anew.
  disk.refresh(buf)
  -- Neovim's own check passes version 0, and calls an edit that it drops applied.
  if change.textDocument.version ~= vim.lsp.util.buf_versions[buf] then
    return "the document has changed"
  end

  local was_saved = not vim.bo[buf].modified
  local edits = change.edits --[[@as lsp.TextEdit[] ]]
  if #edits > 0 then
    fit_to_end(buf, edits[#edits], client.offset_encoding)
  end
  break_undo(buf)
  vim.lsp.util.apply_text_edits(edits, buf, client.offset_encoding)
  break_undo(buf)
  require("agentd.client").flush(client)

  if not was_saved or not require("agentd.options").get().autosave then
    return nil
  end
  local why_not = disk.save(buf, exact)
  if why_not then
    notice.warn(("%s was edited but not saved: %s"):format(disk.name(buf), why_not))
    return nil
  end
  -- No key is read during a save, so all that has changed meanwhile is a formatter's work.
  return nil, vim.lsp.util.buf_versions[buf]
end

---@param client vim.lsp.Client
---@param change lsp.DeleteFile
---@return string? refusal
local function delete(client, change)
  local buf = disk.buffer_of(vim.uri_to_fname(change.uri))
  if buf and vim.bo[buf].modified then
    return "the buffer has unsaved changes"
  end
  local win = require("agentd.window").code()
  if win and vim.api.nvim_win_get_buf(win) == buf then
    vim.api.nvim_win_call(win, vim.cmd.enew) -- or the window would close with the buffer, and leave only the panel
  end
  vim.lsp.util.apply_workspace_edit({ documentChanges = { change } }, client.offset_encoding)
end

---Answers workspace/applyEdit. The server sends one file at a time.
---@param client vim.lsp.Client
---@param params { edit: lsp.WorkspaceEdit, exact: boolean? }
---@return { applied: boolean, failureReason: string?, saved: integer? }
function M.apply(client, params)
  local changes = params.edit.documentChanges or {}
  local change = changes[1]
  local refusal, saved
  if #changes == 1 and change.edits then
    refusal, saved = edit_text(client, change --[[@as lsp.TextDocumentEdit]], params.exact)
  elseif #changes == 1 and change.kind == "delete" then
    refusal = delete(client, change --[[@as lsp.DeleteFile]])
  else
    refusal = "the Neovim plugin does not know this kind of edit; update it"
  end
  require("agentd.client").flush(client)
  return { applied = refusal == nil, failureReason = refusal, saved = saved }
end

return M
