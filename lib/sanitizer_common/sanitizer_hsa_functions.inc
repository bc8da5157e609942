//===-- sanitizer_hsa_functions.inc -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The HSA functions that the sanitizer calls, as HSA_FUNCTION(name,
// parameters). All of them return a status.
//
//===----------------------------------------------------------------------===//

// clang-format off
HSA_FUNCTION(hsa_init, ())
HSA_FUNCTION(hsa_shut_down, ())
HSA_FUNCTION(hsa_amd_register_system_event_handler, (HsaEventHandler, void *))

HSA_FUNCTION(hsa_system_get_info, (u32, void *))
HSA_FUNCTION(hsa_iterate_agents, (HsaVisitor, void *))
HSA_FUNCTION(hsa_agent_get_info, (HsaHandle, u32, void *))
HSA_FUNCTION(hsa_amd_agent_iterate_memory_pools, (HsaHandle, HsaVisitor, void *))
HSA_FUNCTION(hsa_amd_memory_pool_get_info, (HsaHandle, u32, void *))

HSA_FUNCTION(hsa_amd_memory_pool_allocate, (HsaHandle, uptr, u32, void **))
HSA_FUNCTION(hsa_amd_memory_pool_free, (void *))
HSA_FUNCTION(hsa_memory_allocate, (HsaHandle, uptr, void **))
HSA_FUNCTION(hsa_memory_free, (void *))
HSA_FUNCTION(hsa_amd_agents_allow_access, (u32, const HsaHandle *, const u32 *, const void *))
HSA_FUNCTION(hsa_amd_pointer_info, (const void *, HsaPointerInfo *, HsaListAllocator, u32 *, HsaHandle **))
HSA_FUNCTION(hsa_amd_pointer_info_set_userdata, (const void *, void *))
HSA_FUNCTION(hsa_amd_register_deallocation_callback, (void *, HsaDeallocationCallback, void *))
HSA_FUNCTION(hsa_amd_deregister_deallocation_callback, (void *, HsaDeallocationCallback))

HSA_FUNCTION(hsa_memory_copy, (void *, const void *, uptr))
HSA_FUNCTION(hsa_amd_memory_async_copy, (void *, HsaHandle, const void *, HsaHandle, uptr, u32, const HsaHandle *, HsaHandle))
HSA_FUNCTION(hsa_amd_memory_async_copy_on_engine, (void *, HsaHandle, const void *, HsaHandle, uptr, u32, const HsaHandle *, HsaHandle, u32, bool))
HSA_FUNCTION(hsa_amd_memory_async_copy_rect, (const HsaPitchedPointer *, const HsaDim3 *, const HsaPitchedPointer *, const HsaDim3 *, const HsaDim3 *, HsaHandle, u32, u32, const HsaHandle *, HsaHandle))
HSA_FUNCTION(hsa_amd_memory_fill, (void *, u32, uptr))
HSA_FUNCTION(hsa_amd_ais_file_read, (HsaHandle, void *, u64, s64, u64 *, s32 *))
HSA_FUNCTION(hsa_amd_ais_file_write, (HsaHandle, void *, u64, s64, u64 *, s32 *))
HSA_FUNCTION(hsa_amd_memory_lock, (void *, uptr, HsaHandle *, int, void **))
HSA_FUNCTION(hsa_amd_memory_lock_to_pool, (void *, uptr, HsaHandle *, int, HsaHandle, u32, void **))
HSA_FUNCTION(hsa_amd_memory_unlock, (void *))

HSA_FUNCTION(hsa_queue_create, (HsaHandle, u32, u32, HsaQueueCallback, void *, u32, u32, HsaQueue **))
HSA_FUNCTION(hsa_queue_destroy, (HsaQueue *))
HSA_FUNCTION(hsa_signal_create, (s64, u32, const HsaHandle *, HsaHandle *))
HSA_FUNCTION(hsa_signal_destroy, (HsaHandle))
HSA_FUNCTION(hsa_code_object_reader_create_from_memory, (const void *, uptr, HsaHandle *))
HSA_FUNCTION(hsa_code_object_reader_destroy, (HsaHandle))
HSA_FUNCTION(hsa_executable_create_alt, (u32, u32, const char *, HsaHandle *))
HSA_FUNCTION(hsa_executable_get_symbol_by_name, (HsaHandle, const char *, const HsaHandle *, HsaHandle *))
HSA_FUNCTION(hsa_system_get_major_extension_table, (u16, u16, uptr, void *))
HSA_FUNCTION(hsa_executable_load_agent_code_object, (HsaHandle, HsaHandle, HsaHandle, const char *, HsaHandle *))
HSA_FUNCTION(hsa_executable_load_code_object, (HsaHandle, HsaHandle, HsaHandle, const char *))
HSA_FUNCTION(hsa_executable_freeze, (HsaHandle, const char *))
HSA_FUNCTION(hsa_executable_destroy, (HsaHandle))
HSA_FUNCTION(hsa_executable_symbol_get_info, (HsaHandle, u32, void *))

HSA_FUNCTION(hsa_amd_ipc_memory_create, (void *, uptr, HsaIpcHandle *))
HSA_FUNCTION(hsa_amd_ipc_memory_attach, (const HsaIpcHandle *, uptr, u32, const HsaHandle *, void **))
HSA_FUNCTION(hsa_amd_ipc_memory_detach, (void *))
HSA_FUNCTION(hsa_amd_portable_export_dmabuf, (const void *, uptr, int *, u64 *))
HSA_FUNCTION(hsa_amd_portable_export_dmabuf_v2, (const void *, uptr, int *, u64 *, u64))

HSA_FUNCTION(hsa_amd_vmem_address_reserve, (void **, uptr, u64, u64))
HSA_FUNCTION(hsa_amd_vmem_address_reserve_align, (void **, uptr, u64, u64, u64))
HSA_FUNCTION(hsa_amd_vmem_address_free, (void *, uptr))
HSA_FUNCTION(hsa_amd_vmem_handle_create, (HsaHandle, uptr, u32, u64, HsaHandle *))
HSA_FUNCTION(hsa_amd_vmem_handle_release, (HsaHandle))
HSA_FUNCTION(hsa_amd_vmem_map, (void *, uptr, uptr, HsaHandle, u64))
HSA_FUNCTION(hsa_amd_vmem_unmap, (void *, uptr))
// clang-format on
