# Words that are common in a language's radiology reports. A word that English reports use too, as a word or as an
# abbreviation, is listed under English as well, or not at all.

en: >-
  the a an no not and or of with without is are was were be been has have there this these in on at to for from by
  but may seen noted left right both bilateral normal clear small large mild moderate severe new old stable unchanged
  negative unremarkable within limits acute chronic lung lungs heart chest pleural pulmonary effusion effusions opacity
  opacities atelectasis cardiomegaly disease findings change changes size lobe upper lower mass nodules scarring
  enlarged enlargement likely possible tube line rib spine liver kidney gallbladder bladder spleen thyroid breast cyst
  stone wall thickening fluid none exam study film view hiatal basilar novo bloc
es: >-
  el la los las un una del de en con sin se que y por para es hay no ni ambos ambas derrame neumotórax neumotorax
  neumonía neumonia izquierdo izquierda derecho derecha pulmón pulmon pulmones pulmonar pulmonares corazón corazon
  tórax torax cardiomegalia atelectasia nódulo nodulo lóbulo lobulo hallazgos alteraciones cambios tamaño silueta
  cardíaca cardiaca observa observan descarta ausente leve gran pequeño aumento hígado higado riñón vesícula quiste
  fractura condensación consolidación infiltrado infiltrados opacidad normales libres senos estudio pleural bilateral
  normal enfisema masa signos agudo aguda ausencia ausentes descartado nódulos nodulos pequeña área tampoco ningún
  ninguna está están presenta aprecia aprecian evidencia lesión lesiones múltiples imagen imágenes mama tiroides
pt: >-
  os um uma do da dos das de em com sem não nao há que e para derrame pneumotórax pneumotorax esquerdo esquerda
  direito direita pulmão pulmões pulmonar pulmonares coração tórax cardiomegalia atelectasia nódulo ausência ausencia
  alterações normais seios livres fígado fratura opacidade consolidação sinais pleural bilateral normal pequeno área
fr: >-
  le la les un une du des de en avec sans pas est sont et dans au aux sur il ne absence épanchement epanchement gauche
  droit droite poumon poumons pulmonaire pulmonaires coeur cœur cardiaque cardiomégalie cardiomegalie atélectasie
  opacité normale anomalie foyer pleural normal aucun aucune thoracique foie œdème oedème pneumopathie pneumonie
it: >-
  il lo la le gli un una di del della dei delle nel nella con senza non si che e è per al alla versamento pleurico
  pleurici pneumotorace sinistro sinistra destro destra polmone polmoni polmonare polmonari cuore cardiaca cardiomegalia
  atelettasia nodulo addensamento addensamenti assenza nessun nessuna nessuno norma limiti nei lesioni frattura fegato
  polmonite torace
de: >-
  der die das den dem ein eine einer kein keine keinen keiner nicht ohne mit und oder ist sind im bei von zum zur
  links rechts linken rechten linksseitig rechtsseitig beidseits beidseitig erguss pleuraerguss pleuraergüsse lunge
  lungen herz nachweis hinweis unauffällig unauffälliger unauffaellig befund infiltrat stauung regelrecht kardiomegalie
  atelektase rundherd fraktur vergrößert leber pneumonie ausgeschlossen kleiner großer grosser spannungspneumothorax
nl: >-
  de het een geen niet zonder met en van bij zijn er links rechts linker rechter beiderzijds pleuravocht longen
  longvelden hart afwijkingen normale aanwijzingen voor infiltraat cardiomegalie atelectase vergroot fractuur
tr: >-
  ve ile bir veya her iki sol sağ sag yok yoktur var mevcut mevcuttur izlendi izlenmedi izlenmiştir izlenmemiştir
  saptanmadı saptanmadi normaldir doğal doğaldır akciğer akciger kalp plevral efüzyon efuzyon pnömotoraks pnomotoraks
  nodül kardiyomegali atelektazi
nordic: >-
  ingen inga intet ikke inte og och med uden uten utan av af på er är venstre vänster højre høyre høire höger hjerte
  hjärta lunger lungor pleuravæske pleuravätska ei ja oikealla vasemmalla ilmarintaa
slavic: >-
  bez nie nema není jest je się se oraz lub płuca pluca plíce serce srce srdce odma odmy płyn płynu opłucnej zmian cech
  prawidłowe lewej prawej vlevo vpravo lijevo desno pneumotoraks pneumotoraksa izljev výpotek
ro: fără fara și si cu nu este stâng stang drept dreapta revărsat revarsat pleurală plămân cord
hu: nincs nincsenek nem és az jobb bal oldali mellkasi folyadék tüdő szív látható
other: hindi walang wala ang hakuna kwa amb sense vessament nav nėra nera puudub
id: tidak tak tampak dan dengan pada ada kiri kanan paru jantung efusi dalam batas kardiomegali pneumotoraks
