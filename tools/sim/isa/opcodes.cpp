// Gathers the instruction families into one table.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "opcodes.h"

namespace sim::isa {

OpcodeTable::OpcodeTable(Arch arch) : arch_(arch) {
  for (const auto addFamily :
       {addScalarAlu, addScalarControl, addScalarMemory, addVectorInteger,
        addVectorFloat, addVectorDivision, addVectorConvert, addVectorCompare,
        addVectorPacked, addVectorMemory, addCrossLane, addLds})
    addFamily(*this);
  if (arch == Arch::Gfx1030)
    adaptToRadeon();
}

void OpcodeTable::adaptToRadeon() {
  for (const auto &[name, onGfx90a] :
       {std::pair{"v_add_nc_u32", "v_add_u32"},
        {"v_sub_nc_u32", "v_sub_u32"},
        {"v_subrev_nc_u32", "v_subrev_u32"},
        {"v_add_nc_i32", "v_add_i32"},
        {"v_sub_nc_i32", "v_sub_i32"},
        {"v_add_nc_i16", "v_add_i16"},
        {"v_sub_nc_i16", "v_sub_i16"},
        {"v_add_co_ci_u32", "v_addc_co_u32"},
        {"v_sub_co_ci_u32", "v_subb_co_u32"},
        {"v_subrev_co_ci_u32", "v_subbrev_co_u32"}})
    add(name, opcodes_.at(onGfx90a));
  add("v_add_nc_u16", opcodes_.at("v_add_u16").withOpSel());
  add("v_sub_nc_u16", opcodes_.at("v_sub_u16").withOpSel());
  // On gfx90a, most 16-bit results clear the upper half. Here none does.
  for (auto &[name, opcode] : opcodes_)
    opcode.keepsOtherHalf = true;
}

void OpcodeTable::add(const std::string &name, const Opcode &opcode) {
  if (!opcodes_.emplace(name, opcode).second)
    throw std::logic_error(name + " is in the opcode table twice");
}

void OpcodeTable::add(std::initializer_list<Row> rows,
                      std::string_view suffix) {
  for (const Row &row : rows)
    add(std::string(row.name).append(suffix), row.opcode);
}

const Opcode *OpcodeTable::find(std::string_view name) const {
  const auto found = opcodes_.find(std::string(name));
  return found == opcodes_.end() ? nullptr : &found->second;
}

} // namespace sim::isa
