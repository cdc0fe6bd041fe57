---@meta repspace.core.tables
---@alias rs.Dialect { separator: string, decimal: string, comments: boolean }
---@alias rs.Place { offset: integer, line: integer }
---@alias rs.Fault { kind: string, line: integer, column: integer, cell: string }

---@class rs.Record
---@field [integer] string
---@field offset integer
---@field line integer
---@field quoted table<integer, boolean>

---@class rs.TableBody
---@field numbers rs.Matrix
---@field texts string[][]
---@field dropped integer

---@alias rs.core.SampleRows
---| fun(of: rs.Bytes, as: rs.Dialect, from: any, rows: integer, cells: integer, cut?: integer): rs.Record[], rs.Fault?

---@class rs.core.Tables
---@field rows rs.core.SampleRows
---@field body fun(text: rs.Bytes, as: rs.Dialect, from: any, columns: string, gaps: string): rs.TableBody?, rs.Fault
---@field count fun(text: rs.Bytes, as: rs.Dialect, from: any): integer?, rs.Fault
---@field transpose fun(text: rs.Bytes, as: rs.Dialect, from: any, width: integer): rs.Bytes?, rs.Fault
---@field write fun(path: string, header: string, m: rs.Matrix, leads?: string[]) # a lead starts each row
---@field value fun(cell: string, decimal?: string): number|false|nil # false for a gap, nil for a word
local M = {}
return M
