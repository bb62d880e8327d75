add_library(bplda_embeddings STATIC active_steps.cpp alias_sampler.cpp block_schedule.cpp
            cooccurrence.cpp glove.cpp pair_sampler.cpp skip_gram.cpp token_ids.cpp)
target_link_libraries(bplda_embeddings PUBLIC bplda_core)
add_kernels(bplda_embeddings embedding_steps steps.cpp)
