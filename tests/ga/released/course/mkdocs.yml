site_name: Released
theme: {name: material, font: false}
plugins:
  - gaai:
      values:
        hosts:
          settings: {Chatbot__Mode: full}
          pass_through: [SKILLMD_SKILLS_PATH]
          index: {variables: [VoicingSearch__OpticIndexPath], agents: [voicing]}
          embedding_model: bge-large
          limits: {start_seconds: 100, reply_seconds: 50, reply_bytes: 500000}
          notice: Output of Guitar Alchemist, Copyright (c) 2021 GuitarAlchemist, under the MIT licence.
          captures_note: Parts of the captures.
          scenarios:
            no-model: {}
            steered:
              steered: true
              settings: {Chatbot__FallbackMinConfidence: "0"}
              captures: [steered, every-intent]
            race: {historical: true, note: Asked too early.}
