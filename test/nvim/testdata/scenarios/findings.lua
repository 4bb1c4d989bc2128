-- The user's side of each test in findings_test.go.
local user = ...
local equal, press, see = user.equal, user.press, user.see

local M = {}

function M.TestFindings()
  vim.diagnostic.config({ virtual_lines = true })
  local client = user.attached()
  press(":Agentd /review<CR>")
  user.await("the findings", function()
    return #vim.diagnostic.get() == 2
  end)
  local finding = vim.diagnostic.get(0)[1]
  equal({ finding.lnum, finding.end_col, finding.source }, { 1, #"twö 🎉", "agentd review" })
  user.await("the finding to look as the user has set up", function()
    return table.concat(user.virtual()):find("the number is misspelt", 1, true)
  end)
  see("Reviewed")

  -- Even a grave one is not among the errors that the agent is told of after an edit.
  local grave = { range = finding.user_data.lsp.range, severity = 1, source = finding.source, message = "grave" }
  local elsewhere = { uri = vim.uri_from_fname(vim.fs.abspath("elsewhere")), diagnostics = { grave } }
  client.handlers["textDocument/publishDiagnostics"](nil, elsewhere, { client_id = client.id })
  equal(#vim.diagnostic.get(), 3)
  equal(client.handlers["agentd/diagnostics"](nil, { uri = elsewhere.uri, wait = 0 }, { client_id = client.id }), {})

  local fixes = vim.tbl_filter(function(title)
    return title:find("Fix with agent")
  end, user.pick("2Ggra", "Fix with agent"))
  equal(#fixes, 1)
  see("Spelt it.")
  user.await("the fixed finding to go", function()
    return #vim.diagnostic.get(0) == 0
  end)

  press(":edit closed<CR>")
  see("this says too little")
  user.attached()
  user.pick("gra", "Dismiss finding")
  user.gone("this says too little")
end

return M
