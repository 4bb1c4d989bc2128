-- The user's side of each test in thinking_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone

local M = {}

function M.TestReasoningIsFolded()
  press(":Agentd ask think<CR>")
  see("the latest 🎉 words") -- in the corner
  user.open_panel(":Agentd chat<CR>")
  see("∴ Reasoning …")
  see("latest 🎉 words\n")
  equal(user.count("The opening"), 0)

  user.go_to("Reasoning")
  press("<CR>")
  see("for it all.\n  \n  Then **come** the latest 🎉 words\n")
  user.signal("unfolded")
  see("🎉 words and more\n  A new line \\x1b[31m")
  user.signal("grown")
  see("\\x1b[31m\n  \n  The end.\n\nDecided.")
  equal({ user.count("The opening"), user.count("∴ Reasoning\n") }, { 1, 1 })

  user.go_to("A new line")
  press("za")
  gone("The opening")
  assert(vim.api.nvim_get_current_line():find("^∴ Reasoning ….*The end%.$"))
end

-- The patches are made here, so that each one gets a drawing of its own.
function M.TestALongReasoningIsWrittenOnce()
  local views, session, text = require("agentd.views"), require("agentd.panel.session"), require("agentd.text")
  local client = user.attached()
  user.open_panel(":Agentd chat<CR>")
  session.show(client.root_dir, "long")
  views.apply(client, { session = "long", snapshot = true, from = 0, rows = { { kind = "reasoning", text = "." } } })

  local shown_bytes, visible = 0, text.visible
  text.visible = function(s)
    shown_bytes = shown_bytes + #s
    return visible(s)
  end
  local pieces = { ("a line "):rep(100) .. "\n", ("no break "):rep(100), ("字"):rep(300) }
  for _, unfolded in ipairs({ false, true }) do
    session.shown.unfolded[1] = unfolded
    for _, piece in ipairs(pieces) do
      for _ = 1, 100 do
        views.apply(client, { session = "long", append = piece })
        require("agentd.panel").open()
      end
    end
  end
  local whole = views.all.long.rows[1].text
  assert(shown_bytes < 5 * #whole, ("%d bytes were drawn for %d"):format(shown_bytes, #whole))
  local written = table.concat(user.lines(user.page("conversation")), "", 2)
  assert(written:gsub("%s", "") == whole:gsub("%s", ""), "the text has changed")
end

function M.TestEffortAndCaptions()
  user.open_panel(":Agentd chat<CR>")
  if vim.env.AGAIN then
    see("scripted · effort high · ")
    user.pick("<Esc>:Agentd effort<CR>", "as in the settings")
    see("the effort is now the model's own")
    gone("effort high")
    return
  end
  press("go<C-s><Esc>")
  see("step 1")
  equal(vim.fn.getcompletion("Agentd effort m", "cmdline"), { "max", "medium" })
  equal(user.pick(":Agentd effort<CR>", "high"), { "off", "low", "medium", "high", "max" })
  see("next run: effort high")
  user.signal("switched")
  see("scripted · effort high · ")
  press(":Agentd effort huge<CR>")
  see('"huge" is not one of the efforts')
  user.pick(":Agentd model<CR>", "scripted (in use)  $3 in, $15 out")
  see("the model is now scripted")
end

function M.TestAnImageIsAttachedByPath()
  user.open_panel(":Agentd add cut.png<CR>")
  press("my careful words<C-s><Esc>")
  see("cut.png is a broken PNG image")
  see("@cut.png")
  user.await_lines({ "my careful words" })
  press("gx")

  local completed = vim.fn.getcompletion("Agentd add ~/Scr", "cmdline")
  equal(completed, { "~/Screen shot é.png" })
  user.open_panel(":Agentd add " .. completed[1] .. "<CR>")
  press("<C-s><Esc>")
  see("Screen shot é.png (image)")
  see("step 1")

  user.open_panel(":Agentd add second.png<CR>")
  press("<C-s>")
  see("(queued)")
  user.signal("steered")
  see("Seen both.")
  see("@ second.png (image)")
end

return M
