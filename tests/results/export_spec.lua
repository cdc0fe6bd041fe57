local rs = require "repspace"

describe("a table of results", function()
  it("is written as Markdown, with its text kept as text", function()
    local results = rs.table { columns = { "model", "r" }, rows = { { "a|b *c*", 0.5 }, { "色<i>\n", -1.0 } } }
    assert.equal(
      [[
| model        |      r |
| :----------- | -----: |
| a\|b \*c\*   |  0.500 |
| 色\<i\>\\x0a | -1.000 |
]],
      results:markdown()
    )
  end)

  it("is written as LaTeX, with its text kept as text and its numbers as mathematics", function()
    local results = rs.table {
      columns = { "a_b", "p" },
      rows = { { "5% & $x^2$", 2e-7 }, { "[1] \\end{x}--", -3e-5 } },
    }
    local lines = {}
    for line in results:latex():gmatch "[^\n]+" do
      lines[#lines + 1] = line:gsub(" +", " ")
    end
    assert.same({
      "\\begin{tabular}{lr}",
      "\\toprule",
      "a\\_b & p \\\\",
      "\\midrule",
      "5\\% \\& \\$x\\textasciicircum{}2\\$ & $2 \\times 10^{-7}$ \\\\",
      "{[}1] \\textbackslash{}end\\{x\\}-{}-{} & $-3 \\times 10^{-5}$ \\\\",
      "\\bottomrule",
      "\\end{tabular}",
    }, lines)
  end)
end)
